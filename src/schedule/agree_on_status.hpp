// Keeps a rank's failure from hanging the others. The ranks agree on their status before everything
// that they do together, so a rank that has failed knows what the others do next, and joins that
// step with its error code.
#pragma once

#include <exception>

#include "core/ranks.hpp"

namespace tephra {

// Another rank has failed.
struct PeerFailed final : std::exception {
  explicit PeerFailed(Index failure) : code(failure) {}

  Index code;
};

// Returns the least of the ranks' values, which must not be negative.
inline Index agree_on_status(Network& network, Index value = 0) {
  const Index least = network.least(value);
  if (least < 0) throw PeerFailed(least);
  return least;
}

// Gives every rank the same result: that of `work`, or the negative code that `report` makes of a
// failure on any of them.
template <class Work, class Report>
Index on_all_ranks(Network& network, Work&& work, Report&& report) {
  Index result = 0;
  try {
    result = work();
  } catch (const PeerFailed& failed) {
    return failed.code;
  } catch (const std::exception& failure) {
    result = report(failure);
  }
  return network.least(result);
}

}  // namespace tephra
