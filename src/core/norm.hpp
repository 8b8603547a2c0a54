// The norms of a matrix.
#pragma once

#include "core/scalar.hpp"

namespace tephra {

// Each value is LAPACK's letter for it.
enum class Norm : char { one = 'O', infinity = 'I', max = 'M', frobenius = 'F' };

// A norm needs one real number of workspace, and gains nothing from more than this many.
inline constexpr Index kNormWork = 1024;

}  // namespace tephra
