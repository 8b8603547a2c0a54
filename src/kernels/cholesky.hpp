// The kernel of Cholesky.
#pragma once

#include "core/cholesky_limits.hpp"
#include "kernels/family.hpp"

namespace tephra {

template <Scalar T>
class CholeskyKernels : public KernelFamily<CholeskyKernels<T>> {
 public:
  using Out = DeviceView<T>;

  static constexpr const char* kName = "Cholesky";

  using KernelFamily<CholeskyKernels>::KernelFamily;

  // Cholesky of a matrix of order at most kMaxCholeskyLeaf. A failure leaves the rows of L up to
  // the failing one as LAPACK does, with the pivot on its diagonal; the later rows are unspecified.
  // `info` is one integer in pinned memory, which spares a short call the copy. If it is 0, it
  // takes the 1-based column of a failure in the whole matrix, where A starts at `origin`.
  void cholesky_leaf(Uplo uplo, Out a, Index origin, HostView<int> info) {
    this->run(a, {"cholesky_leaf", {a, info}, elimination_flops(a) / 2},
              [&] { do_cholesky_leaf(uplo, a, origin, info); });
  }

 private:
  virtual void do_cholesky_leaf(Uplo uplo, Out a, Index origin, HostView<int> info) = 0;
};

}  // namespace tephra
