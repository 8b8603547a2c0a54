#include "driver/usage.hpp"

#include "core/error.hpp"
#include "runtime/settings.hpp"

namespace tephra::tester {

Usage usage_of(const Routine& routine, char precision, Size size,
               const support::Distribution& distribution) {
  if (size.rows == 0 || size.cols == 0) return {};
  const Problem problem{routine.kind,         precision,  size.rows, size.cols,
                        distribution.devices, Space::host};
  if (routine.placement == Placement::host && stays_on_cpu(problem, read_overrides())) {
    return {0, "small: factored by LAPACK on the CPU"};
  }
  // Where rows are dealt out, the matrix is square.
  const Index blocks = ceil_div(size.cols, distribution.nb);
  if (blocks >= distribution.devices) return {distribution.devices, ""};
  return {static_cast<int>(blocks),
          concat("on ", blocks, " of ", distribution.devices, " devices: only ", blocks,
                 blocks == 1 ? " block" : " blocks", " of ", distribution.nb)};
}

}  // namespace tephra::tester
