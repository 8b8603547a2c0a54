// Factorizations and solves of members that differ in size. All only add work to the queue.
#pragma once

#include <optional>

#include "kernels/varying_batches.hpp"
#include "runtime/settings.hpp"

namespace tephra {

// Pivots and info are as for Batched.
template <Scalar T>
class VaryingBatched {
 public:
  using In = VaryingBatch<const T>;
  using Out = VaryingBatch<T>;

  VaryingBatched(Queue& queue, const Overrides& overrides)
      : kernels_(VaryingKernels<T>::on(queue)), forced_(overrides.block_size) {}

  void getrf(Out a, VaryingBatch<BatchInt> pivots, BatchInt* info);
  void getrf_nopiv(Out a, PivotTolerances<Real<T>> tolerances, BatchInt* info);
  void potrf(Uplo uplo, Out a, BatchInt* info);
  void trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b);

 private:
  void clear(BatchInt* info, Index count);

  VaryingKernels<T>& kernels_;
  std::optional<Index> forced_;
};

}  // namespace tephra
