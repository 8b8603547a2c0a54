// One rank's part in a factorization.
#pragma once

#include <functional>

#include "core/ranks.hpp"
#include "schedule/factorization.hpp"

namespace tephra {

// The panels' width, given the best one and the one that would spare a redistribution.
Index width_among_ranks(const Problem& problem, Part form, Index fastest, Index matching);

template <Scalar T>
using MakeFactorization =
    std::function<std::unique_ptr<Factorization<T>>(DeviceGroup&, const Plan&)>;

// Returns the info of all ranks. The matrix is not empty, and is first written once every rank has
// its factors. Call it within on_all_ranks.
template <Scalar T>
Index factor_as_rank(ContextPool& pool, const Overrides& overrides, const RankCall& call,
                     const Tuning& tuning, const MakeFactorization<T>& make);

}  // namespace tephra
