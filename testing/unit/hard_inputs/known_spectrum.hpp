// A dense eigenproblem in single precision that is made and checked on the device, with O(n) memory
// on the host. That suits orders which the catalogue would take minutes over.
#pragma once

#include <gtest/gtest.h>

#include <cmath>
#include <memory>
#include <numeric>
#include <random>
#include <vector>

#include "magma_v2.h"

namespace tephra::test {

// A = H D H, where H = I - 2 v v' is a random reflector and D rises evenly from -1 to 1.
class KnownSpectrum {
 public:
  explicit KnownSpectrum(magma_int_t order) : n_(order), v_(random_unit_vector()), d_(order) {
    for (magma_int_t i = 0; i < n_; ++i)
      d_[i] = to_float(static_cast<double>(2 * i + 1) / static_cast<double>(n_) - 1);
  }

  void expect_solution() {
    const DeviceFloats a = allocate(static_cast<std::size_t>(n_) * n_);
    fill(a.get());
    Floats w(n_);
    magma_int_t info = 0;
    ASSERT_EQ(magma_ssyevd_gpu(MagmaVec, MagmaLower, n_, a.get(), n_, w.data(), nullptr, 0, nullptr,
                               0, nullptr, 0, &info),
              0);
    // A limit of 30 n eps would overlook a wrong column at these orders.
    const double limit = 30 * std::sqrt(n_) * 0x1p-23;
    const Floats x = random_unit_vector();
    const Floats zx = times(MagmaNoTrans, a.get(), x);
    EXPECT_LT(distance(w, d_) / std::sqrt(n_), limit);
    EXPECT_LT(distance(times(MagmaTrans, a.get(), zx), x), limit);
    EXPECT_LT(
        distance(reflected(scaled(d_, reflected(zx))), times(MagmaNoTrans, a.get(), scaled(w, x))),
        limit);
  }

 private:
  using Floats = std::vector<float>;
  using DeviceFloats = std::unique_ptr<float, decltype(&magma_free)>;

  static float to_float(double x) { return static_cast<float>(x); }

  static double dot(const Floats& x, const Floats& y) {
    return std::inner_product(x.begin(), x.end(), y.begin(), 0.0);
  }

  // alpha x + beta y.
  static Floats sum(double alpha, Floats x, double beta, const Floats& y) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = to_float(alpha * x[i] + beta * y[i]);
    return x;
  }

  static double distance(const Floats& x, const Floats& y) {
    const Floats difference = sum(1, x, -1, y);
    return std::sqrt(dot(difference, difference));
  }

  static Floats scaled(const Floats& diagonal, Floats x) {
    for (std::size_t i = 0; i < x.size(); ++i) x[i] *= diagonal[i];
    return x;
  }

  Floats reflected(const Floats& x) const { return sum(1, x, -2 * dot(v_, x), v_); }

  Floats random_unit_vector() {
    Floats x(n_);
    for (float& entry : x) entry = to_float(static_cast<double>(random_()) * 0x1p-31 - 1);
    return sum(1 / std::sqrt(dot(x, x)), x, 0, x);
  }

  static DeviceFloats allocate(std::size_t count) {
    float* data = nullptr;
    EXPECT_EQ(magma_smalloc(&data, count), MAGMA_SUCCESS);
    return {data, magma_free};
  }

  DeviceFloats upload(const Floats& x) const {
    DeviceFloats copy = allocate(x.size());
    magma_ssetvector(n_, x.data(), 1, copy.get(), 1, nullptr);
    return copy;
  }

  // H D H is D + v p' + p v', with p = 2 (v' D v) v - 2 D v.
  void fill(float* a) const {
    const Floats dv = scaled(d_, v_);
    const DeviceFloats p = upload(sum(2 * dot(v_, dv), v_, -2, dv));
    const DeviceFloats v = upload(v_);
    const DeviceFloats d = upload(d_);
    const auto add = [&](const DeviceFloats& x, const DeviceFloats& y, float beta) {
      magma_sgemm(MagmaNoTrans, MagmaTrans, n_, n_, 1, 1, x.get(), n_, y.get(), n_, beta, a, n_,
                  nullptr);
    };
    add(v, p, 0);
    add(p, v, 1);
    magma_saxpy(n_, 1, d.get(), 1, a, n_ + 1, nullptr);
    EXPECT_EQ(magma_queue_sync(nullptr), MAGMA_SUCCESS);
  }

  Floats times(magma_trans_t trans, const float* z, Floats x) const {
    const DeviceFloats in = upload(x);
    const DeviceFloats out = allocate(x.size());
    magma_sgemv(trans, n_, n_, 1, z, n_, in.get(), 1, 0, out.get(), 1, nullptr);
    magma_sgetvector(n_, out.get(), 1, x.data(), 1, nullptr);
    return x;
  }

  magma_int_t n_;
  std::mt19937 random_{16};  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  Floats v_;
  Floats d_;
};

}  // namespace tephra::test
