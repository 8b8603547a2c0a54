// Checked calls, handles, memory and types of NVIDIA's libraries.
#pragma once

#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cusolverDn.h>

#include <functional>

#include "backend/cuda/native_scalar.hpp"
#include "core/error.hpp"
#include "machine.hpp"

// Success is 0 in every one of the libraries.
#define CHECKED(call) ::tephra::bench::require_success(static_cast<int>(call), #call)

#define CUBLAS(T, name) \
  ::tephra::by_scalar<T>(cublasS##name, cublasD##name, cublasC##name, cublasZ##name)
#define CUSOLVER_EITHER(T, real, complex)                                            \
  ::tephra::by_scalar<T>(cusolverDnS##real, cusolverDnD##real, cusolverDnC##complex, \
                         cusolverDnZ##complex)
#define CUSOLVER(T, name) CUSOLVER_EITHER(T, name, name)

namespace tephra::bench {

inline void require_success(int status, const char* call) {
  if (status != 0) throw Error(Status::unknown, call, " returned ", status);
}

using cuda::native;
using cuda::native_value;

template <Scalar T>
cublasOperation_t operation(Op op) {
  if (op == Op::none) return CUBLAS_OP_N;
  return ComplexScalar<T> ? CUBLAS_OP_C : CUBLAS_OP_T;
}

inline cublasFillMode_t fill_mode(Uplo uplo) {
  return uplo == Uplo::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) {
    void* pointer = nullptr;
    // The spare entry keeps an empty array's pointer real, and lets cuRAND write an even count.
    CHECKED(cudaMalloc(&pointer, (size + 1) * sizeof(T)));
    buffer_ = {pointer, cudaFree};
  }

  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) {
    CHECKED(cudaMemcpy(buffer_.get(), static_cast<const void*>(values.data()), size_ * sizeof(T),
                       cudaMemcpyHostToDevice));
  }

  T* data() const { return static_cast<T*>(buffer_.get()); }
  std::size_t size() const { return size_; }
  const Buffer& buffer() const { return buffer_; }

  std::vector<T> download() const {
    std::vector<T> values(size_);
    CHECKED(cudaMemcpy(values.data(), data(), size_ * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  std::size_t size_;
  Buffer buffer_;
};

using Action = std::function<void()>;

// For cuSOLVER's 64-bit interface. `query` and `routine` take their last arguments from here.
Action with_workspace(const auto& query, const auto& routine) {
  std::size_t device_bytes = 0;
  std::size_t host_bytes = 0;
  query(&device_bytes, &host_bytes);
  return [routine, device = DeviceArray<std::byte>(device_bytes),
          host = std::vector<std::byte>(host_bytes)]() mutable {
    routine(device.data(), device.size(), host.data(), host.size());
  };
}

// The same for its older one.
template <Scalar T>
Action with_work_array(const auto& query, const auto& routine) {
  int length = 0;
  query(&length);
  return [routine, length, work = DeviceArray<T>(length)] { routine(native(work.data()), length); };
}

// All on the default stream.
struct Handles {
  cublasHandle_t blas = nullptr;
  cusolverDnHandle_t solver = nullptr;
  cusolverDnParams_t params = nullptr;
};

// Made at first use and kept until the process ends, since no CUDA call is safe during exit.
inline const Handles& handles() {
  static const Handles shared = [] {
    Handles made;
    CHECKED(cublasCreate(&made.blas));
    CHECKED(cusolverDnCreate(&made.solver));
    CHECKED(cusolverDnCreateParams(&made.params));
    return made;
  }();
  return shared;
}

}  // namespace tephra::bench
