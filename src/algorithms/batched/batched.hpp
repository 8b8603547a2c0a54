// Factorizations and solves of every member of a batch. All only add work to the queue.
#pragma once

#include <optional>

#include "kernels/batched_factors.hpp"
#include "runtime/settings.hpp"

namespace tephra {

// Pivots and tau are columns of min(m, n) entries. Empty pivots stand for no swaps. An info has an
// entry for each member, which is always written.
template <Scalar T>
class Batched {
 public:
  using In = Batch<const T>;
  using Out = Batch<T>;
  using Pivots = Batch<const BatchInt>;

  Batched(Queue& queue, const Overrides& overrides)
      : ops_(BatchedBlas<T>::on(queue)), forced_(overrides.block_size) {}

  void getrf(Out a, Batch<BatchInt> pivots, BatchInt* info);
  void potrf(Uplo uplo, Out a, BatchInt* info);
  void geqrf(Out a, Out tau, BatchInt* info);

  void getrs(Op op, In lu, Pivots pivots, Out b);
  void potrs(Uplo uplo, In factor, Out b);

  // Least squares, from the QR of members that are not wide. X takes the top of B.
  void geqrs(In qr, In tau, Out b);

  // LAPACK's gels, with workspace that it takes in the queue's order.
  void gels(Op op, Out a, Out b);

  // These leave the B, or the inverse, of a member that fails as it was.
  void gesv(Out a, Batch<BatchInt> pivots, Out b, BatchInt* info);
  void posv(Uplo uplo, Out a, Out b, BatchInt* info);
  void getrs_nopiv(Op op, In lu, Out b, BatchInt* info);
  void getri(In lu, Pivots pivots, Out inverse, BatchInt* info);

  void trsm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b);

 private:
  void solve_with_least_norm(In qr, In tau, Out b);

  BatchedBlas<T>& ops_;
  std::optional<Index> forced_;
};

}  // namespace tephra
