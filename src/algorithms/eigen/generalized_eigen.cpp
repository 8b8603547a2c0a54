#include "algorithms/eigen/generalized_eigen.hpp"

#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/eigen/phase.hpp"

namespace tephra {
namespace {

template <Scalar T>
Plan cholesky_plan(const Device& device, const Overrides& overrides, Uplo uplo, Index order) {
  const Problem problem{precision_letter<T>, order, order};
  return {{part_of(uplo), order, order, {kCholeskyTuning.block_size(problem, overrides), 1}},
          kCholeskyTuning.blocking(problem, device.properties(), overrides)};
}

}  // namespace

void reject_overflow() {
  throw Error(Status::not_finite, "the eigenvalues are too large for this precision");
}

template <Scalar T>
GeneralizedEigen<T>::GeneralizedEigen(DeviceGroup& group, Arenas& arenas,
                                      const Overrides& overrides, Pencil pencil, Uplo uplo,
                                      const EigenJob& job)
    : queue_(group[0].panel_queue()),
      pencil_(pencil),
      uplo_(uplo),
      vectors_(job.vectors),
      plan_(cholesky_plan<T>(group[0].device(), overrides, uplo, job.order)),
      unused_factor_(arenas[0].device<Real<T>>(1)),
      infos_(arenas[0].device<BatchInt>(2)),
      host_infos_(arenas[0].pinned<BatchInt>(2)),
      cholesky_(as_phase(arenas[0],
                         [&] {
                           auto cholesky = make_cholesky<T>(group, plan_);
                           cholesky->lay_out(arenas);
                           return cholesky;
                         })),
      standard_form_(as_phase(
          arenas[0],
          [&] { return StandardForm<T>(queue_, arenas[0], overrides, pencil, uplo, job.order); })),
      eigen_(group, arenas, overrides, job) {}

template <Scalar T>
EigenResult GeneralizedEigen<T>::run(DeviceView<T> a, DeviceView<T> b, HostView<Real<T>> values) {
  require_finite(a, b);
  if (const Index minor = cholesky_->run({plan_.layout, {b}}).info) return {a.rows() + minor, 0};
  standard_form_.run(a, b);
  EigenResult result{};
  try {
    result = eigen_.run(uplo_, a, values);
  } catch (const Error& error) {
    if (error.status() == Status::not_finite) reject_overflow();
    throw;
  }
  if (vectors_ && result.info == 0 && result.count > 0) {
    to_pencil_vectors<T, Space::device>(Blas<T>::on(queue_), pencil_, uplo_, b,
                                        a.cols({0, result.count}));
  }
  return result;
}

template <Scalar T>
void GeneralizedEigen<T>::require_finite(DeviceView<T> a, DeviceView<T> b) {
  auto& kernels = EigenKernels<T>::on(queue_);
  kernels.measure(uplo_, Batch<T>::of(a), unused_factor_, infos_.data());
  kernels.measure(uplo_, Batch<T>::of(b), unused_factor_, infos_.data() + 1);
  queue_.copy(infos_, host_infos_);
  queue_.sync();
  if (host_infos_(0) != 0) reject_not_finite("A");
  if (host_infos_(1) != 0) reject_not_finite("B");
}

#define TEPHRA_INSTANTIATE(T) template class GeneralizedEigen<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
