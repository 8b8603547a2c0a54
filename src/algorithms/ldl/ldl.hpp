// A = L D L' for a Hermitian matrix that need not be definite, and what follows from the factors.
// Only count_inertia takes an empty A.
#pragma once

#include <array>

#include "algorithms/ldl/pivots.hpp"
#include "runtime/resources.hpp"

namespace tephra {

// Wider panels make the updates faster and each column slower. A multiple of 4 keeps the rest of
// the matrix aligned.
inline Index ldl_panel_width(Index order, const Overrides& overrides) {
  return std::min<Index>(overrides.block_size.value_or(order <= 4096 ? 60 : kMaxLdlPanel),
                         kMaxLdlPanel);
}

template <Scalar T>
struct LdlSystem {
  Uplo uplo;
  Space space;  // of both matrices, whatever the type of their views
  DeviceView<T> a;
  DeviceView<T> b;           // may be empty
  std::span<LdlStep> steps;  // empty for no pivoting

  bool pivoting() const { return !steps.empty(); }
  LdlForm form() const { return ldl_form(uplo, pivoting()); }
  Index order() const { return a.rows(); }
};

// Factors A, and unless a pivot is zero or NaN, solves. Returns LAPACK's info.
template <Scalar T>
Index sysv(const Resources& resources, const LdlSystem<T>& system);

// For these, A holds the factors.
template <Scalar T>
void sytrs(const Resources& resources, const LdlSystem<T>& system);

// On the device.
template <Scalar T>
Real<T> sycon(const Resources& resources, const LdlSystem<T>& system, Real<T> a_norm);

// Waits for the queue if there are steps.
template <Scalar T>
void count_inertia(Queue& queue, const LdlSystem<T>& system, DeviceView<int> counts);

// These two are for factors on the host. Inverting needs a D that is not singular.
template <std::floating_point T>
void sytri(const Resources& resources, const LdlSystem<T>& system);

struct DiagonalSummary {
  std::array<Index, 3> inertia{};
  double mantissa = 1;  // the determinant is this times 10 to the exponent
  double exponent = 0;
  Index first_zero = 0;  // from 1, in the order of the factorization
};

template <std::floating_point T>
DiagonalSummary summarize_diagonal(const LdlSystem<T>& system);

}  // namespace tephra
