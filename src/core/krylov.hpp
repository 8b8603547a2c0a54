// The scalars of a Krylov iteration, which stay on the device, and the rules that advance them.
// Both back ends run these rules, on one thread, after the sums that they need.
#pragma once

#include <cmath>

#include "core/scalar.hpp"

#ifdef __CUDACC__
#define TEPHRA_ANYWHERE __host__ __device__
#else
#define TEPHRA_ANYWHERE
#endif

namespace tephra::krylov {

// Scalars and sums of every precision.
struct Wide {
  double re = 0;
  double im = 0;
};

constexpr Wide operator+(Wide x, Wide y) { return {x.re + y.re, x.im + y.im}; }
constexpr Wide operator-(Wide x, Wide y) { return {x.re - y.re, x.im - y.im}; }
constexpr Wide operator*(Wide x, double y) { return {x.re * y, x.im * y}; }
constexpr Wide operator/(Wide x, double y) { return {x.re / y, x.im / y}; }
constexpr Wide operator*(Wide x, Wide y) {
  return {x.re * y.re - x.im * y.im, x.re * y.im + x.im * y.re};
}
constexpr Wide conj(Wide x) { return {x.re, -x.im}; }
TEPHRA_ANYWHERE inline double modulus(Wide x) { return x.im == 0 ? fabs(x.re) : hypot(x.re, x.im); }
TEPHRA_ANYWHERE inline Wide operator/(Wide x, Wide y) {
  if (y.im == 0) return x / y.re;
  const double size = modulus(y);
  return x * conj(y / size) / size;
}

enum class Stop {
  not_yet,
  restart,  // the recurrence has met its target, or the basis is full
  limit,
  breakdown,
  indefinite,
  indefinite_preconditioner,
  not_finite
};

// Places in the list of scalars. Arrays of `width` entries follow them, and then a square matrix.
enum Slot { kDot, kOtherDot, kAlpha, kBeta, kBetaOmega, kOmega, kRho, kSquare, kScale, kSlots };
enum class Array { projection, correction, weights, rhs, cosines, sines, matrix };

constexpr int slot_of(Array array, int width) { return kSlots + static_cast<int>(array) * width; }

struct State {
  Stop stop = Stop::not_yet;
  unsigned arrivals = 0;  // of a kernel's blocks, which leave it zero
  Index iterations = 0;
  Index limit = 0;
  double target = 0;  // for the residual's norm
  int width = 0;
  int columns = 0;  // of GMRES's triangle
  Wide* scalars = nullptr;
};

enum class Rule {
  none,
  cg_direction,
  cg_length,
  cg_check,
  cg_plain_check,
  cg_jacobi_check,
  bicgstab_length,
  bicgstab_check,
  half_check,
  smoothing,
  gmres_column,
  gmres_solution,
  idr_start,
  idr_length,
  idr_check,
  idr_smoothing
};

class Rules {
 public:
  TEPHRA_ANYWHERE explicit Rules(State& state) : state_(state), s_(state.scalars) {}

  // `k` is the column of the basis that the step worked on.
  TEPHRA_ANYWHERE void apply(Rule rule, int k) {
    switch (rule) {
      case Rule::none:
        return;
      case Rule::cg_direction:
        return cg_direction(s_[kOtherDot].re);
      case Rule::cg_length:
        return cg_length();
      case Rule::cg_check:
        return check();
      case Rule::cg_plain_check:
      case Rule::cg_jacobi_check:
        check();
        return cg_direction(s_[rule == Rule::cg_plain_check ? kDot : kOtherDot].re);
      case Rule::bicgstab_length:
        return take_length(s_[kRho], s_[kDot]);
      case Rule::bicgstab_check:
        check();
        return bicgstab_direction();
      case Rule::half_check:
        return check_residual(sqrt(s_[kDot].re));
      case Rule::smoothing:
        s_[kOmega] = quotient(s_[kDot], s_[kOtherDot]);
        return;
      case Rule::gmres_column:
        return gmres_column(k);
      case Rule::gmres_solution:
        return gmres_solution();
      case Rule::idr_start:
        return idr_start(k);
      case Rule::idr_length:
        return idr_length(k);
      case Rule::idr_check:
        check();
        return idr_weights(k + 1);
      case Rule::idr_smoothing:
        return idr_smoothing();
    }
  }

 private:
  TEPHRA_ANYWHERE Wide* array(Array which) const { return s_ + slot_of(which, state_.width); }
  TEPHRA_ANYWHERE Wide& matrix(int i, int j) const {
    return array(Array::matrix)[i + j * state_.width];
  }
  TEPHRA_ANYWHERE static bool is_finite(double x) { return x * 0 == 0; }

  // The first reason stands.
  TEPHRA_ANYWHERE void stop(Stop reason) {
    if (state_.stop == Stop::not_yet) state_.stop = reason;
  }

  TEPHRA_ANYWHERE Wide quotient(Wide x, Wide y) {
    if (!is_finite(modulus(x) + modulus(y))) stop(Stop::not_finite);
    const Wide result = x / y;
    if (!is_finite(modulus(result))) stop(Stop::breakdown);
    return result;
  }

  TEPHRA_ANYWHERE void check_residual(double norm) {
    if (!is_finite(norm)) stop(Stop::not_finite);
    if (norm <= state_.target) stop(Stop::restart);
  }

  TEPHRA_ANYWHERE void check_limit() {
    if (state_.iterations >= state_.limit) stop(Stop::limit);
  }

  TEPHRA_ANYWHERE void check() {
    s_[kSquare] = s_[kDot];
    check_residual(sqrt(s_[kDot].re));
    check_limit();
  }

  TEPHRA_ANYWHERE void take_length(Wide x, Wide y) {
    s_[kAlpha] = quotient(x, y);
    if (state_.stop == Stop::not_yet) ++state_.iterations;
  }

  TEPHRA_ANYWHERE void cg_direction(double rho) {
    if (rho <= 0) stop(Stop::indefinite_preconditioner);
    s_[kBeta] = quotient({rho}, s_[kRho]);
    s_[kRho] = {rho};
  }

  // The solution takes its last step after the stop, so one that is refused has no length.
  TEPHRA_ANYWHERE void cg_length() {
    if (s_[kDot].re <= 0) stop(Stop::indefinite);
    take_length(s_[kRho], {s_[kDot].re});
    if (state_.stop != Stop::not_yet) s_[kAlpha] = {};
  }

  TEPHRA_ANYWHERE void bicgstab_direction() {
    if (modulus(s_[kOtherDot]) == 0) stop(Stop::breakdown);
    s_[kBetaOmega] = quotient(s_[kOtherDot], s_[kRho]) * s_[kAlpha];
    s_[kBeta] = quotient(s_[kBetaOmega], s_[kOmega]);
    s_[kRho] = s_[kOtherDot];
  }

  // Rotates a new column of the Hessenberg matrix into the triangle.
  TEPHRA_ANYWHERE void gmres_column(int k) {
    Wide* const cosines = array(Array::cosines);
    Wide* const sines = array(Array::sines);
    Wide* const rhs = array(Array::rhs);
    const Wide* const first = array(Array::projection);
    const Wide* const second = array(Array::correction);
    Wide carried = first[0] + second[0];
    for (int i = 0; i < k; ++i) {
      const Wide next = first[i + 1] + second[i + 1];
      matrix(i, k) = conj(cosines[i]) * carried + next * sines[i].re;
      carried = cosines[i] * next - carried * sines[i].re;
    }
    const double below = sqrt(s_[kDot].re);
    const double diagonal = hypot(modulus(carried), below);
    if (!is_finite(diagonal)) return stop(Stop::not_finite);
    if (diagonal == 0) return stop(Stop::breakdown);
    matrix(k, k) = {diagonal};
    cosines[k] = carried / diagonal;
    sines[k] = {below / diagonal};
    s_[kScale] = {1 / below};
    s_[kAlpha] = rhs[k] * -sines[k].re;
    rhs[k] = conj(cosines[k]) * rhs[k];
    state_.columns = k + 1;
    ++state_.iterations;
    check_residual(modulus(s_[kAlpha]));
    check_limit();
    if (k + 1 == state_.width) return stop(Stop::restart);
    rhs[k + 1] = s_[kAlpha];
  }

  TEPHRA_ANYWHERE void gmres_solution() {
    Wide* const y = array(Array::weights);
    for (int i = state_.columns - 1; i >= 0; --i) {
      Wide sum = array(Array::rhs)[i];
      for (int j = i + 1; j < state_.columns; ++j) sum = sum - matrix(i, j) * y[j];
      y[i] = sum / matrix(i, i).re;
    }
  }

  // Forward substitution with rows and columns `first` to `end` of IDR's triangle, P'G.
  TEPHRA_ANYWHERE void substitute(int first, int end, const Wide* rhs, Wide* result) {
    for (int i = first; i < end; ++i) {
      Wide sum = rhs[i];
      for (int j = first; j < i; ++j) sum = sum - matrix(i, j) * result[j];
      result[i] = quotient(sum, matrix(i, i));
    }
  }

  TEPHRA_ANYWHERE void idr_weights(int k) {
    substitute(k, state_.width, array(Array::rhs), array(Array::weights));
  }

  TEPHRA_ANYWHERE void idr_start(int k) {
    if (k == 0) {
      s_[kOmega] = {1};
      for (int i = 0; i < state_.width; ++i) matrix(i, i) = {1};
    }
    check();
    idr_weights(0);
  }

  // From P'g: how to make g orthogonal to the first k columns of P, and what P'g then becomes.
  TEPHRA_ANYWHERE void idr_length(int k) {
    const Wide* const projection = array(Array::projection);
    Wide* const correction = array(Array::correction);
    Wide* const rhs = array(Array::rhs);
    substitute(0, k, projection, correction);
    for (int i = k; i < state_.width; ++i) {
      Wide sum = projection[i];
      for (int j = 0; j < k; ++j) sum = sum - matrix(i, j) * correction[j];
      matrix(i, k) = sum;
    }
    take_length(rhs[k], matrix(k, k));
    for (int i = k + 1; i < state_.width; ++i) rhs[i] = rhs[i] - s_[kAlpha] * matrix(i, k);
  }

  // The minimal residual's omega, lengthened where a short one would cost the next steps accuracy.
  TEPHRA_ANYWHERE void idr_smoothing() {
    constexpr double kLeastCosine = 0.7;
    const double ratio = sqrt(s_[kSquare].re) / sqrt(s_[kOtherDot].re);
    const double size = modulus(s_[kDot]);
    take_length(s_[kDot], s_[kOtherDot]);
    const Wide sign = size > 0 ? s_[kDot] / size : Wide{1};
    const bool is_short = modulus(s_[kAlpha]) < kLeastCosine * ratio;
    s_[kOmega] = is_short ? sign * (kLeastCosine * ratio) : s_[kAlpha];
  }

  State& state_;
  Wide* s_;
};

}  // namespace tephra::krylov
