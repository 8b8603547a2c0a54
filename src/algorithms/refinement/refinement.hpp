// Square systems in double precision, from factors in a lower one. A is not empty.
#pragma once

#include <span>

#include "core/batch.hpp"
#include "core/mixed_precision.hpp"
#include "schedule/job.hpp"

namespace tephra {

enum class Refinement { plain, gmres, gmres_from_half };

// LAPACK's values of `iter` for a system that was factored in double precision after all.
inline constexpr Index kNotRefined = -1;
inline constexpr Index kOutOfRange = -2;
inline constexpr Index kLowerPrecisionFailed = -3;
inline constexpr Index kStalled = -31;

struct Refined {
  Index info = 0;
  Index iter = 0;
};

// How op(A) X = B is to be solved. A `form` other than all is the triangle of a positive definite
// matrix, which has no pivots.
template <Scalar T>
struct MixedJob {
  Refinement method;
  Part form;
  Op op;
  DeviceView<T> residual;         // workspace of B's size
  DeviceView<Single<T>> singles;  // workspace of the size of [A B]

  Index order() const { return residual.rows(); }
  Index columns() const { return residual.cols(); }
};

// A is written only by a factorization in double precision. `permutation` takes the row to which
// the pivots move each row. Both count from 1.
template <Scalar T>
Refined solve_and_refine(const Resources& resources, const MixedJob<T>& job, DeviceView<T> a,
                         std::span<BatchInt> pivots, DeviceView<BatchInt> permutation,
                         DeviceView<const T> b, DeviceView<T> x);

// For host matrices. One that is too small or too large for a device goes to gesv or posv.
template <Scalar T>
Refined solve_and_refine(const Job<T>& a, std::span<BatchInt> pivots, HostView<const T> b,
                         HostView<T> x);

}  // namespace tephra
