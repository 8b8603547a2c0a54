#include "scaling/schedule.hpp"

#include <algorithm>
#include <limits>

namespace tephra::bench {

double Schedule::flop_share(int device) const {
  double own = 0;
  double all = 0;
  for (const Step& step : steps) {
    all += step.flops;
    if (computes_on(step, device)) own += step.flops;
  }
  return all > 0 ? own / all : 0;
}

double Schedule::busy_seconds(int device) const {
  std::vector<std::pair<double, double>> spans;
  for (const Step& step : steps) {
    if (computes_on(step, device)) spans.emplace_back(step.start, step.start + step.seconds);
  }
  std::ranges::sort(spans);
  double busy = 0;
  double covered = std::numeric_limits<double>::lowest();
  for (const auto& [start, end] : spans) {
    if (end <= covered) continue;
    busy += end - std::max(start, covered);
    covered = end;
  }
  return busy;
}

}  // namespace tephra::bench
