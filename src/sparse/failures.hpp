// The codes of magmasparse.h, as the library throws them.
#pragma once

#include "core/error.hpp"
#include "magmasparse_types.h"

namespace tephra::sparse {

// NOLINTBEGIN(clang-analyzer-optin.core.EnumCastOutOfRange): Status holds any code
inline constexpr Status kStagnation{MAGMA_SLOW_CONVERGENCE};
inline constexpr Status kBreakdown{MAGMA_DIVERGENCE};
inline constexpr Status kIndefinite{MAGMA_NONSPD};
inline constexpr Status kBadPreconditioner{MAGMA_ERR_BADPRECOND};
inline constexpr Status kNotConverged{MAGMA_NOTCONVERGED};
// NOLINTEND(clang-analyzer-optin.core.EnumCastOutOfRange)

}  // namespace tephra::sparse
