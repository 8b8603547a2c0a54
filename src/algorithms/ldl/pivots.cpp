#include "algorithms/ldl/pivots.hpp"

#include "core/error.hpp"

namespace tephra {

Index lapack_pivot(LdlForm form, std::span<const LdlStep> steps, Index i) {
  const Index n = std::ssize(steps);
  const Index k = stored_row(form, n, i);
  const LdlStep step = steps[steps[k].order == 0 && k > 0 ? k - 1 : k];
  const Index row = stored_row(form, n, step.row) + 1;
  return step.order == 1 ? row : -row;
}

// A swap never goes back to an earlier column of the lower view.
std::optional<BadPivot> read_pivots(LdlForm form, std::span<const Index> ipiv,
                                    std::span<LdlStep> steps) {
  const Index n = std::ssize(ipiv);
  for (Index k = 0; k < n; k += steps[k].order) {
    const Index at = stored_row(form, n, k);
    const Index pivot = ipiv[at];
    const bool is_pair = pivot < 0 && k + 1 < n;
    const Index nearest = stored_row(form, n, is_pair ? k + 1 : k) + 1;
    const Index low = form == LdlForm::reversed ? 1 : nearest;
    const Index high = form == LdlForm::reversed ? nearest : n;
    const auto [least, most] = is_pair ? std::pair(-high, -low) : std::pair(low, high);
    if (pivot < least || pivot > most) {
      return BadPivot{at,
                      concat("from ", least, " to ", most, is_pair ? " if it is negative" : "")};
    }
    steps[k] = {is_pair ? 2 : 1, narrow(stored_row(form, n, std::abs(pivot) - 1))};
    if (!is_pair) continue;
    if (ipiv[nearest - 1] != pivot) {
      return BadPivot{nearest - 1, concat(pivot, " like ipiv[", at, "], to form a block with it")};
    }
    steps[k + 1] = {0, narrow(k + 1)};
  }
  return std::nullopt;
}

}  // namespace tephra
