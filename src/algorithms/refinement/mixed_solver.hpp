// Iterative refinement of a system on one device, with its fallback to double precision.
#pragma once

#include <optional>

#include "algorithms/refinement/gmres.hpp"
#include "algorithms/refinement/half_lu.hpp"
#include "algorithms/refinement/probe.hpp"

namespace tephra {

template <Scalar T>
class MixedSolver {
 public:
  // `resources` has one device. The pivots are those of the last factorization.
  MixedSolver(DeviceGroup& group, Arenas& arenas, const Resources& resources,
              const MixedJob<T>& job, HostView<int> pivots)
      : queue_(group[0].panel_queue()),
        ops_(Blas<T>::on(queue_)),
        kernels_(RefinementKernels<T>::on(queue_)),
        job_(job),
        width_(std::max<Index>(job.columns(), 1)),
        matrix_(queue_, arenas[0], job),
        probe_(queue_, arenas[0], job.order()),
        sizes_(arenas[0], width_),
        units_(arenas[0], width_),
        coefficients_(arenas[0], width_),
        gmres_(job.method == Refinement::plain || width_ > Gmres<T>::most_columns(job.order())
                   ? std::nullopt
                   : std::make_optional<Gmres<T>>(queue_, arenas[0], job.order(), width_)),
        single_(group, arenas, resources, job, pivots, single_lu(job.method)),
        double_(group, arenas, resources, job, pivots) {}

  Refined run(DeviceView<T> a, DeviceView<const T> b, DeviceView<T> x) {
    const Index iter = try_lower_precision(a, b, x);
    if (iter >= 0) return {0, iter};
    if (const Index info = double_.factor(a)) return {info, iter};
    ops_.copy(Part::all, b, x);
    double_.solve(x);
    return {0, iter};
  }

 private:
  static constexpr Index kMostPlainSteps = 30;
  static constexpr Index kMostGmresSteps = 128;

  // A number for each column, on the device and on the host.
  template <class Value>
  struct PerColumn {
    // The arena takes elements of more than 16 bytes only in whole lines.
    PerColumn(Arena& arena, Index columns)
        : device(arena.device<Value>(std::max<Index>(columns, 4)).top(columns)),
          host(arena.pinned<Value>(std::max<Index>(columns, 4)).top(columns)) {}

    DeviceView<Value> device;
    HostView<Value> host;
  };

  static auto single_lu([[maybe_unused]] Refinement method) {
    if constexpr (!ComplexScalar<T>) {
      if (method == Refinement::gmres_from_half) return &make_half_lu;
    }
    return &make_lu<Single<T>>;
  }

  // These two return `iter`.
  Index try_lower_precision(DeviceView<const T> a, DeviceView<const T> b, DeviceView<T> x) {
    if (!matrix_.equilibrate(a)) return kOutOfRange;
    const auto factors = job_.singles.cols({0, a.cols()});
    matrix_.demote(factors);
    if (single_.factor(factors) != 0) return kLowerPrecisionFailed;
    const Index steps =
        b.empty() ? 0 : refine({b, x, job_.residual, job_.singles.cols_from(a.cols())});
    if (steps < 0) return steps;
    const bool may_be_singular =
        probe_.finds_small_pivot(job_.form, factors) && refine(probe_.system(matrix_)) < 0;
    return may_be_singular ? kLowerPrecisionFailed : steps;
  }

  // It starts from X = 0, and does not count the first solve.
  Index refine(const Systems<T>& systems) {
    const DeviceView<const T> b = systems.b;
    const DeviceView<T> x = systems.x;
    const DeviceView<T> r = systems.residual;
    const Index most_steps = gmres_ ? kMostGmresSteps : kMostPlainSteps;
    const double least_gain = gmres_ ? 10 : 2;
    // GMRES may stagnate before it converges, and a probe that gives up wastes a good solution.
    const Index patience = systems.enough > 0 ? 48 : 16;
    double best = std::numeric_limits<double>::infinity();
    bool forgives = true;
    bool was_long = false;
    bool has_shifts = false;
    std::vector<bool> has_passed(b.cols());
    std::vector<double> shifts(b.cols(), 1);  // X solves for the columns of B times these
    ops_.fill(Part::all, T{0}, T{0}, x);
    for (Index steps = -1;;) {
      ops_.copy(Part::all, b, r);
      for (Index j = 0; j < b.cols(); ++j) scale_column(ops_, shifts[j], r, j);
      if (steps >= 0) matrix_.multiply(T{-1}, x, T{1}, r);
      const std::optional<std::vector<double>> excesses =
          measure(r, x, systems.enough * shifts[0], has_passed);
      if (!excesses) return kOutOfRange;
      if (!std::exchange(has_shifts, true) && choose_shifts(shifts)) {
        has_passed.assign(b.cols(), false);
        continue;
      }
      const double worst = std::ranges::max(*excesses);
      if (worst == 0 || (worst <= 1 && steps >= most_steps)) {
        for (Index j = 0; j < b.cols(); ++j) scale_column(ops_, 1 / shifts[j], x, j);
        return std::max<Index>(steps, 0);
      }

      // One slow correction is forgiven, unless it was a long one: near the end, the residual is
      // mostly rounding error.
      const bool was_slow = steps > 0 && worst > 1 && worst * least_gain >= best;
      if (was_slow && (was_long || !std::exchange(forgives, false))) return kStalled;
      if (steps >= most_steps) return kStalled;
      if (steps >= 0) best = std::min(best, worst);

      queue_.copy(units_.host, units_.device);
      if (gmres_ && steps >= 0) {
        const Index taken = gmres_->correct(matrix_, single_, r, units_.device, units_.host,
                                            goals_for(*excesses), patience, most_steps - steps, x);
        was_long = taken >= patience;
        steps += taken;
      } else {
        correct(r, systems.correction, x);
        ++steps;
      }
    }
  }

  // Waits for the excess of each column, which is 0 once it is finished, unless one is not finite.
  // It also chooses the units in which a residual is rounded, so that it is never too small for
  // single precision.
  std::optional<std::vector<double>> measure(DeviceView<const T> r, DeviceView<const T> x,
                                             double enough, std::vector<bool>& has_passed) {
    kernels_.measure_columns(r, x, matrix_.rows(), matrix_.cols(), sizes_.device);
    queue_.copy(sizes_.device.top(r.cols()), sizes_.host.top(r.cols()));
    queue_.sync();
    std::vector<double> excesses;
    on_host({"convergence", {sizes_.host, units_.host, coefficients_.host}}, [&] {
      for (Index j = 0; j < r.cols(); ++j) {
        const ColumnSizes& sizes = sizes_.host(j);
        if (!std::isfinite(sizes.scaled_residual) || !std::isfinite(sizes.scaled_solution)) return;
        // A narrow pass earns one more step, since the caller's own residual may round differently.
        const double excess = enough > 0 ? sizes.scaled_residual / enough : matrix_.excess(sizes);
        const bool is_finished = excess <= (has_passed[j] ? 1 : 0.5);
        if (excess <= 1) has_passed[j] = true;
        excesses.push_back(is_finished ? 0 : excess);
        units_.host(j) = normalizing_scale(sizes.scaled_residual);
        coefficients_.host(j) = is_finished ? 0 : 1 / units_.host(j);
      }
    });
    if (std::ssize(excesses) < r.cols()) return std::nullopt;
    return excesses;
  }

  // Takes each column of B, just measured, away from the ends of the range: at one M X overflows,
  // and at the other the residual underflows. Returns whether any needs that.
  bool choose_shifts(std::vector<double>& shifts) const {
    for (Index j = 0; j < std::ssize(shifts); ++j) {
      const ColumnSizes& sizes = sizes_.host(j);
      const auto [least, most] = std::minmax(sizes.residual, sizes.scaled_residual);
      if (sizes.residual > kNearOverflow) shifts[j] = 0x1p-32;
      if (least < 0x1p-900 && most > 0 && most < 0x1p800) shifts[j] = 0x1p160;
    }
    return std::ranges::any_of(shifts, [](double shift) { return shift != 1; });
  }

  // X <- X + inv(M) R, by the factors of lower precision.
  void correct(DeviceView<const T> r, DeviceView<Single<T>> z, DeviceView<T> x) {
    queue_.copy(coefficients_.host, coefficients_.device);
    kernels_.demote(Part::all, matrix_.rows(), r, units_.device, z);
    single_.solve(z);
    kernels_.promote(matrix_.cols(), z, {coefficients_.device.data(), 1, r.cols(), 1}, x);
  }

  // GMRES measures in another norm, so it aims lower, but not below what it can attain.
  static std::vector<double> goals_for(std::vector<double> excesses) {
    for (double& each : excesses) each = each > 0 ? std::max(0.25 / each, 1e-14) : 1;
    return excesses;
  }

  Queue& queue_;
  Blas<T>& ops_;
  RefinementKernels<T>& kernels_;
  MixedJob<T> job_;
  Index width_;  // the columns of B, or the probe's one
  ScaledMatrix<T> matrix_;
  Probe<T> probe_;
  PerColumn<ColumnSizes> sizes_;
  PerColumn<double> units_;
  PerColumn<T> coefficients_;
  std::optional<Gmres<T>> gmres_;
  DirectSolver<Single<T>> single_;
  DirectSolver<T> double_;
};

}  // namespace tephra
