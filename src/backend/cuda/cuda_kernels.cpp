#include "backend/cuda/cuda_kernels.hpp"

#include "backend/cuda/cublas.hpp"
#include "backend/cuda/cuda_queue.hpp"
#include "core/substitution.hpp"
#include "magmablas/blas/blas.hpp"
#include "magmablas/cholesky/cholesky.hpp"
#include "magmablas/lu/lu.hpp"
#include "magmablas/movement/movement.hpp"
#include "magmablas/qr/qr.hpp"
#include "runtime/trapezoid.hpp"

namespace tephra::cuda {

template <Scalar T>
void CudaKernels<T>::gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) {
  const auto card = queue_.select();
  if (magmablas::try_multiply<T>(queue_.stream(), {Part::all, op_a, op_b, alpha, a, b, beta, c})) {
    return;
  }
  Cublas<T>::gemm(queue_.blas(), op_a, op_b, alpha, a, b, beta, c);
}

template <Scalar T>
void CudaKernels<T>::herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) {
  const auto card = queue_.select();
  const Op other = op == Op::none ? Op::adjoint : Op::none;
  if (magmablas::try_multiply<T>(queue_.stream(),
                                 {part_of(uplo), op, other, alpha, a, a, beta, c})) {
    return;
  }
  if (c.rows() == c.cols()) {
    // In double precision cuBLAS's gemm is faster than its herk, so halves give most to gemm.
    if (sizeof(Real<T>) == 4 || c.rows() <= 2048) {
      return Cublas<T>::herk(queue_.blas(), uplo, op, alpha, a, beta, c);
    }
    const auto [first, second] = Range{0, c.rows()}.halves(128);
    herk(uplo, op, alpha, a, beta, uplo == Uplo::lower ? c.cols(first) : c.rows(first));
    return herk(uplo, op, alpha, op == Op::none ? a.rows(second) : a.cols(second), beta,
                c.block(second, second));
  }
  split_trapezoid_update(
      uplo, op, a, c, [&](In x, Out triangle) { herk(uplo, op, alpha, x, beta, triangle); },
      [&](Op op_x, Op op_y, In x, In y, Out rest) { gemm(op_x, op_y, alpha, x, y, beta, rest); });
}

template <Scalar T>
void CudaKernels<T>::herk_stairs(Uplo uplo, Stairs stairs, In a, In b, Out c) {
  split_stairs_update<T>(*this, uplo, stairs, a, b, c, [&](Stairs steps, In own, In all, Out part) {
    using Product = magmablas::Product<T>;
    return queue_.launch(
        magmablas::try_multiply<T>,
        uplo == Uplo::lower
            ? Product{Part::lower, Op::none, Op::adjoint, T{-1}, own, all, T{1}, part, steps}
            : Product{Part::upper, Op::adjoint, Op::none, T{-1}, all, own, T{1}, part, steps});
  });
}

// Halves the triangle until one kernel takes it, with a product between the halves.
template <Scalar T>
void CudaKernels<T>::substitute(const magmablas::Substitution<T>& problem) {
  const bool left = problem.side == Side::left;
  const Index limit = magmablas::max_substitution_order<T>(
      queue_.stream().card(), left ? problem.b.cols() : problem.b.rows());
  const In a = problem.a;
  if (a.rows() <= limit) return queue_.launch(magmablas::substitute<T>, problem);

  substitute_by_halves(
      problem.side, problem.uplo, problem.op, a, problem.b, limit,
      [&](Range half, Out unknowns) {
        substitute({problem.side, problem.uplo, problem.op, problem.diag, a.block(half, half),
                    unknowns, problem.tau.empty() ? problem.tau : problem.tau.rows(half)});
      },
      [&](Op op_x, Op op_y, In x, In y, Out c) { gemm(op_x, op_y, T{-1}, x, y, T{1}, c); });
}

template <Scalar T>
void CudaKernels<T>::trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) {
  substitute({side, uplo, op, diag, a, b, {}});
}

template <Scalar T>
void CudaKernels<T>::trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  const auto card = queue_.select();
  Cublas<T>::trmm(queue_.blas(), side, uplo, op, diag, alpha, a, b);
}

template <Scalar T>
void CudaKernels<T>::apply_t(Side side, Op op, In gram, In tau, Out w) {
  substitute(
      {side, Uplo::lower, op == Op::none ? Op::adjoint : Op::none, Diag::non_unit, gram, w, tau});
}

template <Scalar T>
void CudaKernels<T>::gather(Side side, IntsIn sources, In from, Out to) {
  queue_.launch(magmablas::gather<T>, side, sources, from, to);
}

template <Scalar T>
void CudaKernels<T>::copy(Part part, In from, Out to) {
  queue_.launch(magmablas::copy<T>, part, from, to);
}

template <Scalar T>
void CudaKernels<T>::fill(Part part, T off_diagonal, T diagonal, Out a) {
  queue_.launch(magmablas::fill<T>, part, off_diagonal, diagonal, a);
}

template <Scalar T>
void CudaKernels<T>::transpose(Op op, In from, Out to) {
  queue_.launch(magmablas::transpose<T>, op, from, to);
}

template <Scalar T>
void CudaKernels<T>::plan_swaps(IntsIn pivots, Index origin, IntsOut moves) {
  queue_.launch(magmablas::plan_swaps, pivots, origin, moves);
}

template <Scalar T>
void CudaKernels<T>::permute_rows(IntsIn moves, Out a) {
  queue_.launch(magmablas::permute_rows<T>, moves, a);
}

template <Scalar T>
void CudaKernels<T>::swap_and_solve(IntsIn pivots, Index origin, Out a, Range leaf,
                                    Index solve_end) {
  constexpr Index width = leaf_width(precision_letter<T>);
  if (leaf.size() <= width) {
    return queue_.launch(magmablas::swap_and_solve<T>, pivots, origin, a, leaf, solve_end);
  }
  const Range swaps{0, pivots.rows()};
  for (Index j = 0; j < swaps.end; j += width) {
    queue_.launch(magmablas::swap_and_solve<T>, pivots.rows(swaps.piece(j, width)), origin + j,
                  a.rows_from(j), leaf, leaf.end);
  }
  if (solve_end == leaf.end) return;
  const Out top = a.top(leaf.size());
  trsm(Side::left, Uplo::lower, Op::none, Diag::unit, top.cols(leaf),
       top.cols({leaf.end, solve_end}));
}

template <Scalar T>
void CudaKernels<T>::apply_later_swaps(IntsIn pivots, IntsIn ends, Out a, IntsOut sources,
                                       Out scratch) {
  queue_.launch(magmablas::apply_later_swaps<T>, pivots, ends, a, sources, scratch);
}

template <Scalar T>
void CudaKernels<T>::extract_reflectors(In a, Out v) {
  queue_.launch(magmablas::extract_reflectors<T>, a, v);
}

template <Scalar T>
void CudaKernels<T>::shrink_columns(Out a, Out factors) {
  queue_.launch(magmablas::shrink_columns<T>, a, factors);
}

template <Scalar T>
void CudaKernels<T>::lu_leaf(Out a, IntsOut pivots, Index origin, IntsOut info) {
  queue_.launch(magmablas::lu_leaf<T>, a, pivots, origin, info);
}

template <Scalar T>
void CudaKernels<T>::qr_leaf(Out a, Out tau, Out v, Out gram, Out scratch) {
  if (a.cols() <= leaf_width(precision_letter<T>)) {
    return queue_.launch(magmablas::qr_leaf<T>, a, tau, v, gram, scratch);
  }
  queue_.launch(magmablas::qr_small<T>, a, tau);
  if (v.empty()) return;
  extract_reflectors(a, v);
  if (!gram.empty()) herk(Uplo::lower, Op::adjoint, 1, v, 0, gram);
}

template <Scalar T>
void CudaKernels<T>::cholesky_leaf(Uplo uplo, Out a, Index origin, IntsOut info) {
  queue_.launch(magmablas::cholesky_leaf<T>, uplo, a, origin, info);
}

#define TEPHRA_INSTANTIATE(T) template class CudaKernels<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::cuda
