// Launchers of the kernels for members of varying size, under the rules of batched.hpp. A kernel
// that has a form for one size is in the same file as that, and runs the same code on a member.
#pragma once

#include "core/varying_batch.hpp"
#include "magmablas/batched/batched.hpp"

namespace tephra::magmablas::batched {

// The members that are not empty, and whose larger dimension lies in (above, most].
struct SizeClass {
  Index above;
  Index most;

  template <class N>
  constexpr bool includes(const VaryingBatch<N>& a, Index member) const {
    const Index rows = a.rows_of(member);
    const Index cols = a.cols_of(member);
    return std::min(rows, cols) > 0 && std::max(rows, cols) > above && std::max(rows, cols) <= most;
  }
};

void survey_sizes(Stream& stream, const SizeRules& rules, Index members, SizeFindings* findings);

template <Scalar T>
void varying_product(Stream& stream, const VaryingProduct<T>& product);
template <Scalar T>
void varying_gemv(Stream& stream, Op op, T alpha, VaryingBatch<const T> a, VaryingBatch<const T> x,
                  T beta, VaryingBatch<T> y);
template <Scalar T>
void varying_substitute(Stream& stream, Side side, Uplo uplo, Op op, Diag diag,
                        VaryingBatch<const T> a, VaryingBatch<T> b);

template <Scalar T>
void varying_lu_in_block(Stream& stream, SizeClass taken, VaryingBatch<T> a,
                         VaryingBatch<BatchInt> pivots, BatchReport report);
template <Scalar T>
void varying_lu_in_place(Stream& stream, SizeClass taken, VaryingBatch<T> a,
                         VaryingBatch<BatchInt> pivots, BatchReport report);
template <Scalar T>
void varying_lu_nopiv(Stream& stream, VaryingBatch<T> a, PivotTolerances<Real<T>> tolerances,
                      BatchReport report);
template <Scalar T>
void varying_lu_update(Stream& stream, VaryingBatch<const T> panel,
                       VaryingBatch<const BatchInt> pivots, Index origin, VaryingBatch<T> c);
template <Scalar T>
void varying_swap_rows(Stream& stream, const VaryingSwaps& swaps, VaryingBatch<T> a);

template <Scalar T>
void varying_cholesky_in_block(Stream& stream, SizeClass taken, Uplo uplo, VaryingBatch<T> a,
                               BatchReport report);

}  // namespace tephra::magmablas::batched
