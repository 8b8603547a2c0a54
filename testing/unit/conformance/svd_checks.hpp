// What the tests of the SVD's kernels ask of a result, at any scale.
#pragma once

#include "unit/conformance/reference.hpp"
#include "unit/support/test_device.hpp"

namespace tephra::test {

struct Decomposition {
  Dense values;
  Dense u;
  Dense v;
  Index info;
};

// In units of eps. LAPACK's QR iteration, on the host, drops entries of up to 50 of them.
inline double allowed_error(Index rows) {
  return (test_device().properties().backend == Backend::host ? 65 : 15) + 3 * std::sqrt(rows);
}

inline void expect_descending(const Dense& values) {
  for (Index j = 0; j < values.rows(); ++j) {
    const double value = values(j).real();
    EXPECT_TRUE(!std::signbit(value) && (j == 0 || value <= values(j - 1).real())) << "value " << j;
  }
}

// A = U S V' with orthonormal U and V, which also vouches for S. `least` is the precision's least
// positive number.
inline void expect_decomposes(const Dense& a, Decomposition found, double tolerance, double least) {
  const Index k = found.values.rows();
  EXPECT_EQ(found.info, 0);
  expect_descending(found.values);
  for (const Dense& q : {found.u, found.v}) {
    Dense gram(k, k);
    for (Index j = 0; j < k; ++j) {
      for (Index i = 0; i <= j; ++i) gram(i, j) = dot(q, i, q, j);
    }
    EXPECT_TRUE(agree(gram, with_diagonal(Dense(k, k), 1), tolerance));
  }
  const double norm = std::max(found.values(0).real(), std::numeric_limits<double>::min());
  for (Index j = 0; j < k; ++j) scale_column(found.u, j, found.values(j).real() / norm);
  EXPECT_TRUE(agree(multiply(found.u, apply(Op::adjoint, found.v)), combine(1 / norm, a, 0, a),
                    tolerance + 2 * least / norm));
}

}  // namespace tephra::test
