#include "algorithms/nonsymmetric/general_eigen.hpp"

#include "algorithms/eigen/band_reduction.hpp"
#include "algorithms/householder/finite.hpp"
#include "algorithms/householder/rhs_headroom.hpp"

namespace tephra {

template <Scalar T>
GeneralEigen<T>::GeneralEigen(Context& context, Arena& arena, const Overrides& overrides,
                              Index order, bool has_vectors)
    : context_(context),
      ops_(Blas<T>::on(context.panel_queue())),
      kernels_(NonsymmetricKernels<T>::on(context.panel_queue())),
      width_(band_width(overrides)),
      h_(arena.device<T>(order, order)),
      z_(has_vectors ? arena.device<T>(order, order) : DeviceView<T>{}),
      tau_(arena.device<T>(order - 1)),
      norm_work_(arena.device<R>(kNormWork)),
      balancing_{arena.device<int>(order), arena.device<int>(order), arena.device<int>(2)},
      host_active_(arena.pinned<int>(2)),
      values_(arena.pinned<std::complex<R>>(order)),
      work_(arena.device<std::byte>(
          std::max(kernels_.balance_bytes(order), kernels_.hessenberg_bytes(order, width_)))),
      iteration_(context, arena, overrides, order) {
  if (has_vectors) q_ = {arena, overrides, Side::left, order - 1, order - 1, order - 1};
}

template <Scalar T>
Index GeneralEigen<T>::run(const GeneralEigenProblem<T, Space::device>& problem) {
  const auto& [goal, a, values, left, right] = problem;
  const bool wants_form = goal == EigenGoal::schur_form;
  const R factor = range_factor(checked_largest(ops_, "A", a, norm_work_));
  scale_matrix(ops_, factor, a);
  const Range active = balance(!wants_form, a);  // scaled Schur vectors would not be orthogonal
  reduce(active);
  const Index info = iteration_.run(h_, active, wants_form || !z_.empty(), z_, values_);
  unscale_eigenvalues(factor, values_, values, !ComplexScalar<T>);
  if (info != 0) return info;

  if (wants_form) {
    ops_.copy(Part::all, h_, a);
    scale_matrix(ops_, 1 / factor, a);
    kernels_.unbalance(Side::right, balancing_, {}, z_, right);
  } else {
    find_vectors(Side::left, a, left);
    find_vectors(Side::right, a, right);
  }
  return 0;
}

template <Scalar T>
Range GeneralEigen<T>::balance(bool scales, DeviceView<const T> a) {
  kernels_.balance(scales, a, h_, balancing_, work_);
  ops_.queue().copy(balancing_.active, host_active_);
  ops_.queue().sync();
  return {host_active_(0), host_active_(1)};
}

// Outside the active range, a tau of zero makes each reflector the identity.
template <Scalar T>
void GeneralEigen<T>::reduce(Range active) {
  const Index n = h_.rows();
  ops_.fill(Part::all, T{0}, T{0}, tau_);
  kernels_.to_hessenberg(h_, active, width_, tau_, work_);
  ops_.fill(Part::all, T{0}, T{1}, z_);
  if (active.size() < 2) return;
  if (!z_.empty()) {
    const auto q = z_.block({1, n}, {1, n});
    ops_.copy(Part::all, h_.block({1, n}, {0, n - 1}), q);
    q_.load(ops_.queue(), DeviceView<const T>(tau_));
    q_.generate(context_, q);
  }
  ops_.fill(Part::lower, T{0}, T{0}, h_.block({2, n}, {0, n - 2}));
}

template <Scalar T>
void GeneralEigen<T>::find_vectors(Side side, DeviceView<T> spare, DeviceView<T> vectors) {
  if (vectors.empty()) return;
  kernels_.triangular_vectors(side, h_, values_, vectors);
  ops_.copy(Part::all, z_, spare);
  ops_.trmm(Side::right, side == Side::left ? Uplo::lower : Uplo::upper, Op::none, Diag::non_unit,
            T{1}, vectors, spare);
  kernels_.unbalance(side, balancing_, h_, spare, vectors);
}

#define TEPHRA_INSTANTIATE(T) template class GeneralEigen<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
