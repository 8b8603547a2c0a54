// The factorizations that ranks can share.
#pragma once

#include <string_view>

#include "core/ranks.hpp"
#include "runtime/context.hpp"
#include "runtime/settings.hpp"

namespace tephra {

// Calls factor_as_rank for ScaLAPACK's symbol, such as pdgetrf_. The call's vector receives all of
// LU's 1-based pivots as int, or all of QR's tau.
Index factor_by_name(std::string_view routine, ContextPool& pool, const Overrides& overrides,
                     const RankCall& call);

}  // namespace tephra
