#include "algorithms/eigen/hermitian_eigen.hpp"

#include "algorithms/eigen/phase.hpp"

namespace tephra {
namespace {

// Up to here QL alone is as quick, and it keeps the small eigenvalues of a graded matrix.
constexpr Index kLargestUndivided = 32;

}  // namespace

template <Scalar T>
HermitianEigen<T>::HermitianEigen(DeviceGroup& group, Arenas& arenas, const Overrides& overrides,
                                  const EigenJob& job)
    : queue_(group[0].panel_queue()),
      kernels_(EigenKernels<T>::on(queue_)),
      job_(job),
      shape_{job.order, 1, job.vectors, overrides.block_size.value_or(0)},
      is_small_(job.order <= overrides.block_size.value_or(kLargestUndivided) &&
                kernels_.is_small(job.order)),
      width_(takes_one_stage(kernels_, overrides, job.order) ? 0 : band_width(overrides)) {
  Arena& arena = arenas[0];
  const Index n = job.order;
  tridiagonal_ = {arena.device<R>(n), arena.device<R>(n)};
  factor_ = arena.device<R>(1);
  values_ = arena.device<R>(n);
  info_ = arena.device<BatchInt>(1);
  host_values_ = arena.pinned<R>(n);
  host_info_ = arena.pinned<BatchInt>(1);
  tau_ = arena.device<T>(n - width_);
  if (job.vectors && width_ > 0)
    tiles_ = arena.device<T>(ChaseTiles::kEntries, ChaseTiles(n).count());
  if (job.vectors) z_ = arena.device<T>(width_ > 0 ? round_up(n, kBand) : n, job.most_found());
  if (is_small_) return;
  if (width_ > 0) as_phase(arena, [&] { band_ = {arena, overrides, n}; });
  reduction_work_ = phase_bytes(arena, width_ > 0 ? BandKernels<T>::on(queue_).chase_bytes(n)
                                                  : kernels_.tridiagonalize_bytes(n, 1));
  solve_work_ = phase_bytes(arena, kernels_.tridiagonal_solve_bytes(shape_));
  if (!job.vectors) return;
  const ReductionFactors<T> shapes{{nullptr, n, n, n}, tau_, tiles_};
  as_phase(arena, [&] { back_.emplace(group, arenas, overrides, shapes, z_); });
}

template <Scalar T>
EigenResult HermitianEigen<T>::run(Uplo uplo, DeviceView<T> a, HostView<Real<T>> values) {
  Blas<T>& ops = Blas<T>::on(queue_);
  const Index n = job_.order;
  require_finite(uplo, a);
  find_values(uplo, a);
  queue_.copy(values_, host_values_);
  const Range found = wanted();
  if (job_.vectors && !found.empty()) {
    const auto z = z_.cols({0, found.size()});
    find_vectors(a, found, z);
    ops.copy(Part::all, z.top(n), a.cols({0, found.size()}));
  }
  const Index info = await_info();
  on_host({"values", {HostView<const R>(host_values_)}},
          [&] { std::copy_n(host_values_.data() + found.begin, found.size(), values.data()); });
  return {std::min(info, n), found.size()};
}

template <Scalar T>
void HermitianEigen<T>::require_finite(Uplo uplo, DeviceView<T> a) {
  kernels_.measure(uplo, Batch<T>::of(a), factor_, info_.data());
  if (await_info() != 0) {
    throw Error(Status::not_finite, "the matrix has an entry that is NaN or infinite");
  }
}

template <Scalar T>
void HermitianEigen<T>::find_values(Uplo uplo, DeviceView<T> a) {
  const auto values = Batch<R>::of(values_);
  if (is_small_)
    return kernels_.solve_small(uplo, job_.vectors, Batch<T>::of(a), values, info_.data());
  kernels_.scale(uplo, factor_, Batch<T>::of(a));
  reduce(uplo, a);
  kernels_.find_values(shape_, tridiagonal_, factor_, values, info_.data(), solve_work_);
}

template <Scalar T>
void HermitianEigen<T>::find_vectors(DeviceView<T> a, Range found, DeviceView<T> z) {
  Blas<T>& ops = Blas<T>::on(queue_);
  if (!back_) return ops.copy(Part::all, a.cols(found), z);
  kernels_.find_vectors(shape_, found.begin, Batch<T>::of(z.top(job_.order)), solve_work_);
  ops.fill(Part::all, T{0}, T{0}, z.rows_from(job_.order));
  back_->run({a, tau_, tiles_}, z);
}

template <Scalar T>
void HermitianEigen<T>::reduce(Uplo uplo, DeviceView<T> a) {
  if (width_ == 0) {
    return kernels_.tridiagonalize(uplo, Batch<T>::of(a), tridiagonal_,
                                   job_.vectors ? tau_ : DeviceView<T>(), reduction_work_);
  }
  Blas<T>& ops = Blas<T>::on(queue_);
  if (job_.vectors && uplo == Uplo::upper) ops.symmetrize(std::exchange(uplo, Uplo::lower), a);
  // LAPACK reduces an upper triangle from its end, which suits one whose entries grow.
  if (uplo == Uplo::upper) BandKernels<T>::on(queue_).reverse_upper(a);
  band_.run(queue_, uplo, a, tau_);
  ops.fill(Part::all, T{0}, T{0}, tiles_);
  BandKernels<T>::on(queue_).chase(uplo, width_, a, tridiagonal_, tiles_, reduction_work_);
}

template <Scalar T>
Index HermitianEigen<T>::await_info() {
  queue_.copy(info_, host_info_);
  queue_.sync();
  return host_info_(0);
}

template <Scalar T>
Range HermitianEigen<T>::wanted() {
  if (std::holds_alternative<Interval>(job_.wanted)) queue_.sync();
  return job_.found_among<R>(host_values_);
}

#define TEPHRA_INSTANTIATE(T) template class HermitianEigen<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
