// Estimates of the reciprocal condition number, 1 / (|A| |inv(A)|), from triangular factors. `norm`
// is one or infinity, and no matrix is empty. The result is 0 if A is singular or holds a NaN, or
// if the condition number overflows.
#pragma once

#include <optional>

#include "core/norm.hpp"
#include "core/options.hpp"
#include "runtime/resources.hpp"

namespace tephra {

// Without `a_norm`, |A| is estimated from the factors too.
template <Scalar T>
Real<T> gecon(const Resources& resources, Norm norm, DeviceView<const T> lu,
              std::optional<Real<T>> a_norm);
template <Scalar T>
Real<T> pocon(const Resources& resources, Uplo uplo, DeviceView<const T> factor,
              std::optional<Real<T>> a_norm);

template <Scalar T>
Real<T> trcon(const Resources& resources, Norm norm, Uplo uplo, Diag diag, DeviceView<const T> a);

}  // namespace tephra
