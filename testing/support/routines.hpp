// Typed calls of the public C interface. A negative info becomes an Error.
#pragma once

#include <span>

#include "core/options.hpp"
#include "support/storage.hpp"

namespace tephra::support {

// In the order of the testers' --version.
enum class LuForm { gpu, nopiv, native };
enum class CholeskyForm { gpu, native };
enum class QrForm { inverted_blocks, lapack, plain_blocks };  // geqrf_gpu, geqrf2_gpu, geqrf3_gpu

// A routine for a host matrix. Only QR has an `ooc` form.
enum class HostForm { plain, m, ooc };
struct HostCall {
  HostForm form = HostForm::plain;
  int devices = 1;  // of the `m` form; the others follow MAGMA_NUM_GPUS
};

template <Scalar T>
struct Magma {
  static void upload(HostView<const T> from, DeviceView<T> to);
  static void download(DeviceView<const T> from, HostView<T> to);

  // These return info.
  static Index getrf(LuForm form, DeviceView<T> a, std::span<int> pivots);
  static Index potrf(CholeskyForm form, Uplo uplo, DeviceView<T> a);
  static Index geqrf(QrForm form, DeviceView<T> a, std::span<T> tau, DeviceView<T> dt);

  // The _mgpu routines, on a matrix with the distribution below.
  static Index getrf(const DistributedMatrix<T>& a, std::span<int> pivots);
  static Index potrf(Uplo uplo, const DistributedMatrix<T>& a);
  static Index geqrf(const DistributedMatrix<T>& a, std::span<T> tau);

  static Distribution getrf_distribution(int devices, Index m, Index n);
  static Distribution potrf_distribution(int devices, Uplo uplo, Index n);
  static Distribution geqrf_distribution(int devices, Index m, Index n);

  // QR asks for the size of its workspace, and allocates it.
  static Index getrf(HostCall how, HostView<T> a, std::span<int> pivots);
  static Index potrf(HostCall how, Uplo uplo, HostView<T> a);
  static Index geqrf(HostCall how, HostView<T> a, std::span<T> tau);

  static Index getrf_nb(Index m, Index n);
  static Index potrf_nb(Index n);
  static Index geqrf_nb(Index m, Index n);

  // The dT of an m x n matrix, as nb rows. It is empty for QrForm::lapack.
  static DeviceMatrix<T> allocate_dt(QrForm form, Index m, Index n);
};

}  // namespace tephra::support
