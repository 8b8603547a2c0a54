// The eigenvalues and eigenvectors of a Hermitian A and a positive definite B: Cholesky, the
// standard problem, and a triangular solve or product. The phases take turns in the same memory.
#pragma once

#include "algorithms/eigen/hermitian_eigen.hpp"
#include "algorithms/eigen/standard_form.hpp"
#include "algorithms/householder/finite.hpp"
#include "schedule/factorization.hpp"

namespace tephra {

// Throws not_finite.
[[noreturn]] void reject_overflow();

// Its devices and queues are as for HermitianEigen.
template <Scalar T>
class GeneralizedEigen {
 public:
  GeneralizedEigen(DeviceGroup& group, Arenas& arenas, const Overrides& overrides, Pencil pencil,
                   Uplo uplo, const EigenJob& job);

  // As HermitianEigen::run, and B takes its Cholesky factor. If that fails at minor i, the info is
  // the order plus i, and A is as it was.
  EigenResult run(DeviceView<T> a, DeviceView<T> b, HostView<Real<T>> values);

 private:
  void require_finite(DeviceView<T> a, DeviceView<T> b);

  Queue& queue_;
  Pencil pencil_;
  Uplo uplo_;
  bool vectors_;
  Plan plan_;
  DeviceView<Real<T>> unused_factor_;
  DeviceView<BatchInt> infos_;
  HostView<BatchInt> host_infos_;
  std::unique_ptr<Factorization<T>> cholesky_;
  StandardForm<T> standard_form_;
  HermitianEigen<T> eigen_;
};

}  // namespace tephra
