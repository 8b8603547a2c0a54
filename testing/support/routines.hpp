// Typed calls of the public C interface. A negative info becomes an Error.
#pragma once

#include <memory>
#include <span>

#include "core/options.hpp"
#include "core/view.hpp"

namespace tephra::support {

// Throws if `code`, which `operation` returned, is negative.
Index require_success(const char* operation, Index code);

// Uninitialized, on the current device.
template <Scalar T>
class DeviceMatrix : public DeviceView<T> {
 public:
  DeviceMatrix(Index rows, Index cols, Index row_alignment = 1);

 private:
  struct Free {
    void operator()(T* data) const;
  };
  std::unique_ptr<T, Free> storage_;
};

// In the order of the testers' --version.
enum class LuForm { gpu, nopiv, native };
enum class CholeskyForm { gpu, native };
enum class QrForm { inverted_blocks, lapack, plain_blocks };  // geqrf_gpu, geqrf2_gpu, geqrf3_gpu

template <Scalar T>
struct Magma {
  static void upload(HostView<const T> from, DeviceView<T> to);
  static void download(DeviceView<const T> from, HostView<T> to);

  // These return info.
  static Index getrf(LuForm form, DeviceView<T> a, std::span<int> pivots);
  static Index potrf(CholeskyForm form, Uplo uplo, DeviceView<T> a);
  static Index geqrf(QrForm form, DeviceView<T> a, std::span<T> tau, DeviceView<T> dt);

  static Index getrf_nb(Index m, Index n);
  static Index potrf_nb(Index n);
  static Index geqrf_nb(Index m, Index n);

  // The dT of an m x n matrix, as nb rows. It is empty for QrForm::lapack.
  static DeviceMatrix<T> allocate_dt(QrForm form, Index m, Index n);
};

}  // namespace tephra::support
