// The whole SVD of each member of a batch. All its state is in `work`, so threads and CUDA graphs
// may share a queue.
#pragma once

#include "core/batched_svd.hpp"
#include "kernels/eigen.hpp"

namespace tephra {

template <Scalar T>
class JacobiKernels : public KernelFamily<JacobiKernels<T>> {
 public:
  static constexpr const char* kName = "Jacobi SVD";

  using KernelFamily<JacobiKernels>::KernelFamily;

  // For each member. A positive `leaf` is the most singular values that one may have and need none.
  virtual Index work_bytes(const BatchedSvd<T>& problem, Index leaf) const = 0;

  // The values descend. An info takes 0, or 1 if the iteration did not converge. A member that is
  // not finite gets kNotFinite, NaN for its values, and no vectors.
  void decompose(const BatchedSvd<T>& problem, Bytes work) {
    const auto& [a, values, u, v, info] = problem;
    const DeviceView<BatchInt> infos(info, a.count());
    this->run(a, {"jacobi_svd", {a.sole(), values.sole(), u.sole(), v.sole(), infos, work}},
              [&] { do_decompose(problem, work); });
  }

 private:
  virtual void do_decompose(const BatchedSvd<T>& problem, Bytes work) = 0;
};

}  // namespace tephra
