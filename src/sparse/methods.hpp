// The Krylov methods. Each improves d, from zero, as a solution of A d = r, until a rule of
// core/krylov.hpp stops it. The preconditioner is on the right, so r stays the residual.
#pragma once

#include <random>

#include "sparse/iteration.hpp"

namespace tephra::sparse {

// The vectors of every solve. A method's own follow them, and start as zeros.
enum Common { kRhs, kSolution, kResidual, kCorrection, kRoom, kOwn };

constexpr Index own_vectors(Method method, Index width) {
  if (method == Method::gmres) return width + 1;
  if (method == Method::idr) return 3 * width + 1;
  return method == Method::cg ? 2 : 4;
}

template <Scalar T>
class Methods {
 public:
  explicit Methods(Iteration<T>& it)
      : it_(it), r_(it.vector(kResidual)), d_(it.vector(kCorrection)), room_(it.vector(kRoom)) {}

  // d takes each step while p turns to the next direction, so that p is read once for both.
  void cg() {
    T* const p = own(0);
    T* const q = own(1);
    const krylov::Update<T> advance = add(d_, p, krylov::kAlpha);
    Step<T> shorten{.updates = {subtract(r_, q, krylov::kAlpha)},
                    .dots = {{r_, r_}},
                    .rule = it_.is_preconditioned() ? Rule::cg_check : Rule::cg_plain_check};
    const krylov::Dots<T> rho{r_, room_, krylov::kOtherDot};
    if (it_.is_jacobi()) {
      shorten.updates[1] = it_.scaling(r_, room_);
      shorten.dots[1] = rho;
      shorten.rule = Rule::cg_jacobi_check;
    }
    const T* const z = it_.is_preconditioned() ? room_ : r_;
    for (bool is_first = true; is_first || !it_.has_stopped(); is_first = false) {
      if (it_.is_preconditioned() && (is_first || !it_.is_jacobi())) {
        it_.precondition(r_, room_);
        it_.step(Step<T>{.dots = {rho}, .rule = Rule::cg_direction});
      }
      it_.step(Step<T>{.updates = {advance, {p, {{z}, {p, krylov::kBeta}}}}});
      it_.multiply(p, q, {.dots = {{p, q}}, .rule = Rule::cg_length});
      it_.step(shorten);
    }
    it_.step(Step<T>{.updates = {advance}, .after_stop = true});
  }

  void bicgstab() {
    T* const shadow = own(0);
    T* const p = own(1);
    T* const v = own(2);
    T* const t = own(3);
    it_.step(Step<T>{.updates = {{shadow, {{r_}}}}});
    do {
      const T* const y = it_.precondition(
          p, room_,
          {.updates = {{p, {{r_}, {p, krylov::kBeta}}}, subtract(p, v, krylov::kBetaOmega)}});
      it_.multiply(y, v, {.dots = {{shadow, v}}, .rule = Rule::bicgstab_length});
      it_.step(Step<T>{.updates = {add(d_, y, krylov::kAlpha), subtract(r_, v, krylov::kAlpha)},
                       .dots = {{r_, r_}},
                       .rule = Rule::half_check});
      smooth(t, Rule::smoothing, {shadow, r_, krylov::kOtherDot}, Rule::bicgstab_check);
    } while (!it_.has_stopped());
  }

  // Classical Gram-Schmidt, done twice, is as stable as the modified form and takes four launches.
  void gmres() {
    T* const basis = own(0);
    const int first = it_.slot(Array::projection);
    const int second = it_.slot(Array::correction);
    for (int k = 0; k < it_.width(); ++k) {
      T* const w = own(k + 1);
      const Step<T> normalize{.updates = {{own(k), {{k == 0 ? r_ : own(k), krylov::kScale}}}}};
      it_.multiply(it_.precondition(own(k), room_, normalize), w,
                   {.dots = {{basis, w, first, k + 1}}});
      it_.step(Step<T>{.updates = {subtract(w, basis, first, k + 1)},
                       .dots = {{basis, w, second, k + 1}}});
      it_.step(Step<T>{.updates = {subtract(w, basis, second, k + 1)},
                       .dots = {{w, w}},
                       .rule = Rule::gmres_column,
                       .column = k});
      if (it_.has_stopped()) break;
    }
    const int columns = it_.look().columns;
    it_.step(Step<T>{.rule = Rule::gmres_solution, .after_stop = true});
    it_.step(Step<T>{.updates = {{r_, {{basis, it_.slot(Array::weights), {1}, columns}}}},
                     .after_stop = true});
    it_.step(Step<T>{.updates = {{d_, {{it_.precondition(r_, room_)}}}}, .after_stop = true});
  }

  // The biorthogonal form of van Gijzen and Sonneveld. G = A U, and P'G is lower triangular.
  void idr() {
    const int s = it_.width();
    T* const g = own(0);
    T* const u = own(s);
    T* const v = own(2 * s);
    const T* const shadow = own(2 * s + 1);
    const int correction = it_.slot(Array::correction);
    const krylov::Dots<T> shadows_of_r{shadow, r_, it_.slot(Array::rhs), s};
    draw_shadow_space(2 * s + 1);
    it_.step(Step<T>{.dots = {{r_, r_}, shadows_of_r}, .rule = Rule::idr_start});
    do {
      for (int k = 0; k < s; ++k) {
        T* const gk = own(k);
        T* const uk = own(s + k);
        const int weights = it_.slot(Array::weights) + k;
        const T* const z =
            it_.precondition(v, room_, {.updates = {{v, {{r_}, {gk, weights, {-1}, s - k}}}}});
        it_.step(Step<T>{.updates = {{uk, {{z, krylov::kOmega}, {uk, weights, {1}, s - k}}}}});
        it_.multiply(uk, gk,
                     {.dots = {{shadow, gk, it_.slot(Array::projection), s}},
                      .rule = Rule::idr_length,
                      .column = k});
        it_.step(Step<T>{.updates = {subtract(gk, g, correction, k), subtract(uk, u, correction, k),
                                     add(d_, uk, krylov::kAlpha), subtract(r_, gk, krylov::kAlpha)},
                         .dots = {{r_, r_}},
                         .rule = Rule::idr_check,
                         .column = k});
        if (it_.has_stopped()) return;
      }
      smooth(v, Rule::idr_smoothing, shadows_of_r, Rule::idr_start);
    } while (!it_.has_stopped());
  }

 private:
  using Array = krylov::Array;
  using Rule = krylov::Rule;

  T* own(int index) const { return it_.vector(kOwn + index); }

  static krylov::Update<T> add(T* y, const T* x, int slot) { return {y, {{y}, {x, slot}}}; }
  static krylov::Update<T> subtract(T* y, const T* x, int slot, int count = 1) {
    return {y, {{y}, {x, slot, {-1}, count}}};
  }

  // A step along A r, whose length the first rule chooses.
  void smooth(T* t, Rule length, const krylov::Dots<T>& shadows, Rule check) {
    const T* const z = it_.precondition(r_, room_);
    it_.multiply(z, t, {.dots = {{t, r_}, {t, t, krylov::kOtherDot}}, .rule = length});
    it_.step(Step<T>{.updates = {add(d_, z, krylov::kOmega), subtract(r_, t, krylov::kOmega)},
                     .dots = {{r_, r_}, shadows},
                     .rule = check,
                     .column = 1});
  }

  // Random orthogonal vectors, the same in every solve.
  void draw_shadow_space(int first) {
    std::mt19937 bits;  // NOLINT(bugprone-random-generator-seed): solves must be repeatable
    std::vector<T> drawn(it_.order());
    const auto draw = [&] {
      return static_cast<Real<T>>(static_cast<double>(bits()) * 0x1p-31 - 1);
    };
    const int slot = it_.slot(Array::projection);
    for (int k = 0; k < it_.width(); ++k) {
      for (T& entry : drawn) {
        entry = draw();
        if constexpr (ComplexScalar<T>) entry.imag(draw());
      }
      T* const p = own(first + k);
      it_.copy(drawn.data(), p);
      it_.step(Step<T>{.dots = {{own(first), p, slot, k}}});
      it_.step(Step<T>{.updates = {subtract(p, own(first), slot, k)}});
      it_.step(Step<T>{.updates = {{p, {{p, krylov::kNoSlot, {1 / it_.norm(p, room_)}}}}}});
    }
  }

  Iteration<T>& it_;
  T* r_;
  T* d_;
  T* room_;
};

}  // namespace tephra::sparse
