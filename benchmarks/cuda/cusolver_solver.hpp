// cuSOLVER's factorizations and cuBLAS's GEMM, with all workspace allocated beforehand.
// Pivots, tau and info stay on the device while the clock runs.
#pragma once

#include "cuda/vendor.hpp"

namespace tephra::bench {

template <Scalar T>
class CusolverSolver final : public Solver<T> {
 public:
  CusolverSolver(const Case& task, DeviceView<const T> input, DeviceView<T> work)
      : task_(task),
        input_(input),
        a_(work.data()),
        pivots_(std::vector<Index>(task.n)),
        tau_(std::vector<T>(task.n)),
        info_(std::vector<int>{0}) {
    const Index m = task_.m;
    const Index n = task_.n;
    std::size_t device_bytes = 0;
    std::size_t host_bytes = 0;
    if (task_.routine == Routine::lu) {
      CHECKED(cusolverDnXgetrf_bufferSize(with_.solver, with_.params, m, n, type, a_, m, type,
                                          &device_bytes, &host_bytes));
    } else if (task_.is_cholesky()) {
      CHECKED(cusolverDnXpotrf_bufferSize(with_.solver, with_.params, triangle(), n, type, a_, m,
                                          type, &device_bytes, &host_bytes));
    } else if (task_.is_qr()) {
      CHECKED(cusolverDnXgeqrf_bufferSize(with_.solver, with_.params, m, n, type, a_, m, type,
                                          tau_.data(), type, &device_bytes, &host_bytes));
    }
    device_scratch_ = DeviceArray<std::byte>(device_bytes);
    host_scratch_.resize(host_bytes);
  }

  void run() override {
    const Index m = task_.m;
    const Index n = task_.n;
    if (task_.routine == Routine::lu) {
      CHECKED(cusolverDnXgetrf(with_.solver, with_.params, m, n, type, a_, m, pivots_.data(), type,
                               device_scratch_.data(), device_scratch_.size(), host_scratch_.data(),
                               host_scratch_.size(), info_.data()));
    } else if (task_.is_cholesky()) {
      CHECKED(cusolverDnXpotrf(with_.solver, with_.params, triangle(), n, type, a_, m, type,
                               device_scratch_.data(), device_scratch_.size(), host_scratch_.data(),
                               host_scratch_.size(), info_.data()));
    } else if (task_.is_qr()) {
      CHECKED(cusolverDnXgeqrf(with_.solver, with_.params, m, n, type, a_, m, type, tau_.data(),
                               type, device_scratch_.data(), device_scratch_.size(),
                               host_scratch_.data(), host_scratch_.size(), info_.data()));
    } else {
      square();
    }
  }

  Outputs<T> outputs() override {
    return {info_.download().front(), pivots_.download(), tau_.download(), {}};
  }

  // On the device.
  const Index* pivots() const { return pivots_.data(); }
  const T* tau() const { return tau_.data(); }

 private:
  static constexpr cudaDataType type = by_scalar<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);

  cublasFillMode_t triangle() const { return fill_mode(task_.triangle()); }

  void square() {
    const int n = narrow(task_.n);
    const auto one = native_value(T{1});
    const auto zero = native_value(T{0});
    const auto* input = native(input_.data());
    CHECKED(CUBLAS(T, gemm)(with_.blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, input, n, input, n,
                            &zero, native(a_), n));
  }

  Handles with_ = handles();
  Case task_;
  DeviceView<const T> input_;
  T* a_;
  DeviceArray<Index> pivots_;
  DeviceArray<T> tau_;
  DeviceArray<int> info_;
  DeviceArray<std::byte> device_scratch_{0};
  std::vector<std::byte> host_scratch_;
};

}  // namespace tephra::bench
