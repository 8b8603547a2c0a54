// The sweeps are those for the largest member. A smaller one drops out when they pass its end.
#include "algorithms/varying_batches/varying_batches.hpp"

#include "algorithms/batched/sweeps.hpp"
#include "kernels/batched_factors.hpp"
#include "kernels/blas.hpp"

namespace tephra {

// No leaf reports on an empty member.
template <Scalar T>
void VaryingBatched<T>::clear(BatchInt* info, Index count) {
  Blas<T>::on(kernels_.queue())
      .set_bytes({}, {reinterpret_cast<std::byte*>(info), count * Index{sizeof(BatchInt)}});
}

template <Scalar T>
void VaryingBatched<T>::getrf(Out a, VaryingBatch<BatchInt> pivots, BatchInt* info) {
  const auto& leaves = BatchedLuKernels<T>::on(kernels_.queue());
  clear(info, a.count());
  if (!a.empty()) sweep_lu<T>(forced_, leaves, kernels_, kernels_, a, pivots, info);
}

// With no search, only a panel's diagonal block is sequential, and the rows below are a solve.
template <Scalar T>
void VaryingBatched<T>::getrf_nopiv(Out a, PivotTolerances<Real<T>> tolerances, BatchInt* info) {
  clear(info, a.count());
  const Index width = BatchPanels<T>(forced_, 1).width();
  const Range diagonal{0, a.empty() ? 0 : std::min(a.rows(), a.cols())};
  for (Index first = 0; first < diagonal.end; first += width) {
    const Range panel = diagonal.piece(first, width);
    const Out rows = a.rows_from(first);
    kernels_.lu_nopiv_leaf(a.block(panel, panel), tolerances, {info, narrow(first)});
    kernels_.trsm(Side::right, Uplo::upper, Op::none, Diag::non_unit, a.block(panel, panel),
                  a.rows_from(panel.end).cols(panel));
    kernels_.lu_update(rows.cols(panel), {}, first, rows.cols_from(panel.end));
  }
}

template <Scalar T>
void VaryingBatched<T>::potrf(Uplo uplo, Out a, BatchInt* info) {
  const auto& leaves = BatchedCholeskyKernels<T>::on(kernels_.queue());
  clear(info, a.count());
  if (!a.empty()) sweep_cholesky<T>(forced_, leaves, kernels_, kernels_, uplo, a, info);
}

template <Scalar T>
void VaryingBatched<T>::trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  kernels_.multiply({Part::all, Op::none, Op::none, T{0}, {}, {}, alpha, b});
  if (alpha != T{0}) kernels_.trsm(side, uplo, op, diag, a, b);
}

#define TEPHRA_INSTANTIATE(T) template class VaryingBatched<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
