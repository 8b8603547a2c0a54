// Finds the largest entry, and the first bad one, in lists of sizes. A block takes a list.
#include "magmablas/batched/teams.cuh"
#include "magmablas/device/grid.cuh"

namespace tephra::magmablas::batched {
namespace {

constexpr int kSurveyWarps = 32;

struct Extremes {
  Index largest;
  Index first_bad;
};

__global__ void __launch_bounds__(kSurveyWarps* kWarpSize)
    survey_kernel(SizeRules rules, Index members, SizeFindings* findings) {
  await_previous_kernel();
  const SizeRule rule = rules.rules[blockIdx.x];
  const auto combine = [](Extremes x, Extremes y) {
    return Extremes{max(x.largest, y.largest), min(x.first_bad, y.first_bad)};
  };
  Extremes found{0, members};
#pragma unroll 4
  for (Index i = threadIdx.x; i < members; i += blockDim.x) {
    found = combine(found, {rule.values[i], rule.holds(i) ? members : i});
  }
  found = block_reduce(found, combine, shared_memory<Extremes>());
  if (threadIdx.x != 0) return;
  const Index shown = min(found.first_bad, members - 1);
  findings[blockIdx.x] = {found.largest, found.first_bad, rule.values[shown], rule.least_of(shown)};
}

}  // namespace

void survey_sizes(Stream& stream, const SizeRules& rules, Index members, SizeFindings* findings) {
  launch_batch<survey_kernel>(
      "vbatched sizes", stream,
      {rules.count, kSurveyWarps * kWarpSize, kSurveyWarps * sizeof(Extremes)}, rules, members,
      findings);
}

}  // namespace tephra::magmablas::batched
