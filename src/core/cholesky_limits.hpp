// The sizes of Cholesky leaves.
#pragma once

#include "core/limits.hpp"

namespace tephra {

inline constexpr Index kMaxCholeskyLeaf = 4096;

}  // namespace tephra
