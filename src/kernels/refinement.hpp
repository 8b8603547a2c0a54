// The kernels of iterative refinement, which pass between precisions.
#pragma once

#include <algorithm>
#include <cmath>

#include "core/mixed_precision.hpp"
#include "kernels/family.hpp"

namespace tephra {

// The power of two that takes x to between 1 and 4, or as near as a normal number can.
inline double normalizing_scale(double x) {
  return std::ldexp(1.0, -std::clamp(std::ilogb(x), -1022, 1022));
}

// T is in double precision. Where a view holds several vectors for each of w systems, vector k of
// system j is its column k w + j.
template <Scalar T>
class RefinementKernels : public KernelFamily<RefinementKernels<T>> {
 public:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using RealsOut = DeviceView<double>;
  using SinglesIn = DeviceView<const Single<T>>;
  using SinglesOut = DeviceView<Single<T>>;

  static constexpr const char* kName = "refinement";

  using KernelFamily<RefinementKernels>::KernelFamily;

  // For each row of op(A) diag(weights), the sum of its moduli, and the normalizing scale of the
  // largest. A `form` other than all is the triangle of a Hermitian matrix, and the scale is then
  // that of the root of the diagonal entry. The sums are times `factor`, a power of two that can
  // keep them finite.
  void measure_rows(Part form, Op op, In a, double factor, Scales weights, RealsOut sums,
                    RealsOut scales) {
    this->run(a, {"measure_rows", {a, weights, sums, scales}},
              [&] { do_measure_rows(form, op, a, factor, weights, sums, scales); });
  }

  // The equilibrated system has the residual diag(rows) R, and the solution inv(diag(cols)) X.
  void measure_columns(In r, In x, Scales rows, Scales cols, DeviceView<ColumnSizes> sizes) {
    this->run(r, {"measure_columns", {r, x, rows, cols, sizes}},
              [&] { do_measure_columns(r, x, rows, cols, sizes); });
  }

  // S <- diag(left) A diag(right), rounded.
  void demote(Part part, Scales left, In a, Scales right, SinglesOut s) {
    this->run(a, {"demote", {left, a, right, s}}, [&] { do_demote(part, left, a, right, s); });
  }

  // Column j of X gains diag(left) times the sum of y(k, j) times vector k of Z. With an empty Y,
  // X <- diag(left) Z instead.
  void promote(Scales left, SinglesIn z, In y, Out x) {
    this->run(x, {"promote", {left, z, y, x}}, [&] { do_promote(left, z, y, x); });
  }

  // Scales the last vectors of the basis as `demote` does, and makes each orthonormal to the
  // earlier ones of its system, or else zero. Its column of H takes the projections, and then the
  // norm.
  void arnoldi_step(Scales left, Out basis, Scales right, Out h) {
    this->run(h, {"arnoldi_step", {left, basis, right, h}, flops<T>(entries(basis), 2)},
              [&] { do_arnoldi_step(left, basis, right, h); });
  }

 private:
  virtual void do_measure_rows(Part form, Op op, In a, double factor, Scales weights, RealsOut sums,
                               RealsOut scales) = 0;
  virtual void do_measure_columns(In r, In x, Scales rows, Scales cols,
                                  DeviceView<ColumnSizes> sizes) = 0;
  virtual void do_demote(Part part, Scales left, In a, Scales right, SinglesOut s) = 0;
  virtual void do_promote(Scales left, SinglesIn z, In y, Out x) = 0;
  virtual void do_arnoldi_step(Scales left, Out basis, Scales right, Out h) = 0;
};

class HalfKernels : public KernelFamily<HalfKernels> {
 public:
  using HalvesIn = DeviceView<const Half>;

  static constexpr const char* kName = "half-precision";

  using KernelFamily::KernelFamily;

  // H <- scale A, rounded to nearest. What is too large becomes infinite.
  void to_half(float scale, DeviceView<const float> a, DeviceView<Half> h) {
    run(a, {"to_half", {a, h}}, [&] { do_to_half(scale, a, h); });
  }

  // C <- alpha A B + C, with sums in single precision.
  void gemm(float alpha, HalvesIn a, HalvesIn b, DeviceView<float> c) {
    run(c, {"half_gemm", {a, b, c}, flops<float>(entries(c), a.cols())},
        [&] { do_gemm(alpha, a, b, c); });
  }

 private:
  virtual void do_to_half(float scale, DeviceView<const float> a, DeviceView<Half> h) = 0;
  virtual void do_gemm(float alpha, HalvesIn a, HalvesIn b, DeviceView<float> c) = 0;
};

}  // namespace tephra
