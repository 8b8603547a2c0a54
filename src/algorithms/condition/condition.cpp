#include "algorithms/condition/condition.hpp"

#include "algorithms/condition/norm_estimate.hpp"
#include "algorithms/triangular/inverse.hpp"

namespace tephra {
namespace {

// One factor of A: op of a triangle of the stored matrix.
struct Triangle {
  Uplo uplo;
  Op op;
  Diag diag;
};

Op adjoint_of(Op op) { return op == Op::none ? Op::adjoint : Op::none; }

// For A that is a product of triangles. The vectors are formed on the host and multiplied on the
// device.
template <Scalar T>
class ConditionEstimator {
 public:
  using R = Real<T>;

  ConditionEstimator() = default;
  ConditionEstimator(Arena& arena, Norm norm, DeviceView<const T> stored,
                     std::span<const Triangle> factors)
      : norm_(norm),
        stored_(stored),
        factors_(factors),
        x_(arena.device<T>(stored.rows())),
        host_x_(arena.pinned<T>(stored.rows())),
        diagonal_(arena, stored.rows()) {}

  R reciprocal_condition(Blas<T>& ops, std::optional<R> given_norm) {
    if (factors_.back().diag == Diag::non_unit && diagonal_.first_zero_in(ops, stored_) != 0)
      return 0;
    const double a_norm = given_norm ? *given_norm : estimate(ops, false, 1);
    if (!(a_norm > 0 && a_norm <= std::numeric_limits<R>::max())) return 0;
    const auto condition_with = [&](R scale) {
      return a_norm / scale * estimate(ops, true, scale);
    };
    const R scale = scale_for(a_norm);
    double condition = condition_with(scale);
    if (scale > 1 && !std::isfinite(condition)) condition = condition_with(1);
    return condition > 0 ? static_cast<R>(1 / condition) : 0;
  }

 private:
  // A power of two for the right-hand sides that keeps them and the solutions from underflow. One
  // above 1 is needed only if A is well conditioned, and may overflow otherwise.
  static R scale_for(double a_norm) {
    using Limits = std::numeric_limits<R>;
    constexpr R kMargin = Limits::epsilon() * Limits::epsilon();
    if (a_norm > Limits::max() * kMargin) return 1 / kMargin;
    return std::ldexp(R{1}, std::ilogb(std::clamp<double>(a_norm, Limits::min() / kMargin, 1)));
  }

  // The norm of scale A, or of scale inv(A). The infinity norm is the 1-norm of the adjoint.
  double estimate(Blas<T>& ops, bool of_inverse, R scale) {
    const std::span<T> x(host_x_.data(), host_x_.rows());
    return estimate_one_norm(x, !of_inverse && factors_.size() > 1, [&](Op op) {
      on_host({"prepare", {host_x_}}, [&] {
        for (T& entry : x) entry *= scale;
      });
      ops.queue().copy(HostView<const T>(host_x_), x_);
      multiply(ops, of_inverse, norm_ == Norm::one ? op : adjoint_of(op));
      ops.queue().copy(DeviceView<const T>(x_), host_x_);
      ops.queue().sync();
    });
  }

  // x <- op(A) x or inv(op(A)) x.
  void multiply(Blas<T>& ops, bool by_inverse, Op op) {
    const bool first_to_last = by_inverse == (op == Op::none);
    for (std::size_t step = 0; step < factors_.size(); ++step) {
      const Triangle& factor = factors_[first_to_last ? step : factors_.size() - 1 - step];
      const Op applied = op == Op::none ? factor.op : adjoint_of(factor.op);
      by_inverse ? ops.trsm(Side::left, factor.uplo, applied, factor.diag, stored_, x_)
                 : ops.trmm(Side::left, factor.uplo, applied, factor.diag, T{1}, stored_, x_);
    }
  }

  Norm norm_ = Norm::one;
  DeviceView<const T> stored_;
  std::span<const Triangle> factors_;
  DeviceView<T> x_;
  HostView<T> host_x_;
  DiagonalCheck<T> diagonal_;
};

// The exact norm of a triangle, from copies of its strips of columns, or for the infinity norm of
// rows, in which the other triangle is zero.
template <Scalar T>
class TriangleNorm {
 public:
  TriangleNorm() = default;
  TriangleNorm(Arena& arena, const Overrides& overrides, Norm norm, Index order)
      : norm_(norm),
        width_(std::min(triangle_block_size(order, overrides), order)),
        strip_(norm == Norm::one ? arena.device<T>(order, width_) : arena.device<T>(width_, order)),
        work_(arena.device<Real<T>>(kNormWork)) {}

  Real<T> of(Blas<T>& ops, Triangle triangle, DeviceView<const T> a) const {
    const Range all{0, a.rows()};
    const bool by_columns = norm_ == Norm::one;
    const bool extends_to_end = by_columns == (triangle.uplo == Uplo::lower);
    Real<T> largest = 0;
    for (Index first = 0; first < all.end && !std::isnan(largest); first += width_) {
      const Range own = all.piece(first, width_);
      const Range beside = extends_to_end ? Range{own.end, all.end} : Range{0, own.begin};
      const auto piece = [&](Range along) {
        return by_columns ? strip_.block(along, {0, own.size()})
                          : strip_.block({0, own.size()}, along);
      };
      const DeviceView<T> square = piece({0, own.size()});
      ops.fill(Part::all, T{0}, T{1}, square);
      triangle.diag == Diag::unit
          ? ops.copy(part_of(triangle.uplo), off_diagonal(triangle.uplo, a.block(own, own)),
                     off_diagonal(triangle.uplo, square))
          : ops.copy(part_of(triangle.uplo), a.block(own, own), square);
      const Index length = own.size() + beside.size();
      ops.copy(Part::all, by_columns ? a.block(beside, own) : a.block(own, beside),
               piece({own.size(), length}));
      const Real<T> of_strip = ops.norm(norm_, piece({0, length}), work_);
      if (!(of_strip <= largest)) largest = of_strip;
    }
    return largest;
  }

 private:
  Norm norm_ = Norm::one;
  Index width_ = 1;
  DeviceView<T> strip_;
  DeviceView<Real<T>> work_;
};

template <Scalar T>
Real<T> condition_of_product(const Resources& resources, Norm norm, DeviceView<const T> stored,
                             std::span<const Triangle> factors, std::optional<Real<T>> a_norm) {
  Real<T> result = 0;
  resources.run([&](DeviceGroup& group) {
    ConditionEstimator<T> estimator;
    group.claim_workspace([&](Arenas& arenas) { estimator = {arenas[0], norm, stored, factors}; });
    result = estimator.reciprocal_condition(Blas<T>::on(group[0].panel_queue()), a_norm);
  });
  return result;
}

}  // namespace

template <Scalar T>
Real<T> gecon(const Resources& resources, Norm norm, DeviceView<const T> lu,
              std::optional<Real<T>> a_norm) {
  const std::array<Triangle, 2> factors{
      {{Uplo::lower, Op::none, Diag::unit}, {Uplo::upper, Op::none, Diag::non_unit}}};
  return condition_of_product<T>(resources, norm, lu, factors, a_norm);
}

template <Scalar T>
Real<T> pocon(const Resources& resources, Uplo uplo, DeviceView<const T> factor,
              std::optional<Real<T>> a_norm) {
  const Op first = uplo == Uplo::lower ? Op::none : Op::adjoint;
  const std::array<Triangle, 2> factors{
      {{uplo, first, Diag::non_unit}, {uplo, adjoint_of(first), Diag::non_unit}}};
  return condition_of_product<T>(resources, Norm::one, factor, factors, a_norm);
}

template <Scalar T>
Real<T> trcon(const Resources& resources, Norm norm, Uplo uplo, Diag diag, DeviceView<const T> a) {
  const Triangle triangle{uplo, Op::none, diag};
  Real<T> result = 0;
  resources.run([&](DeviceGroup& group) {
    TriangleNorm<T> exact;
    ConditionEstimator<T> estimator;
    group.claim_workspace([&](Arenas& arenas) {
      {
        const Arena::Scope first_phase(arenas[0]);
        exact = {arenas[0], resources.overrides, norm, a.rows()};
      }
      estimator = {arenas[0], norm, a, {&triangle, 1}};
    });
    Blas<T>& ops = Blas<T>::on(group[0].panel_queue());
    result = estimator.reciprocal_condition(ops, exact.of(ops, triangle, a));
  });
  return result;
}

#define TEPHRA_INSTANTIATE(T)                                                                     \
  template Real<T> gecon<T>(const Resources&, Norm, DeviceView<const T>, std::optional<Real<T>>); \
  template Real<T> pocon<T>(const Resources&, Uplo, DeviceView<const T>, std::optional<Real<T>>); \
  template Real<T> trcon<T>(const Resources&, Norm, Uplo, Diag, DeviceView<const T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
