#include "standin/common/crossover.hpp"

#include <sched.h>

#include <algorithm>

#include "standin/common/problem.hpp"

namespace tephra::standin {
namespace {

constexpr Card kSmallestH100{.architecture = 900, .multiprocessors = 114, .double_slowdown = 2};
constexpr int kMostCores = 64;  // that the usual builds of OpenBLAS use

// In Gflop/s of a large LU. A core's rate is OpenBLAS's on a Xeon.
double cpu_rate(int cores, bool in_double) {
  return std::clamp(cores, 1, kMostCores) * (in_double ? 25.0 : 50.0);
}

// A single-precision unit is taken to sustain 2 Gflop/s, which matches an H200's rate in double.
double card_rate(const Card& card, bool in_double) {
  const int units = card.architecture <= 800 ? 64 : 128;
  return 2.0 * units * card.multiprocessors / (in_double ? std::max(card.double_slowdown, 1) : 1);
}

}  // namespace

// A call saves n^3 (1 / cpu - 1 / card), and must save what it does on an H100 at its crossover.
std::optional<int> crossover_for(const Card& card, char precision, int cores) {
  if (card.architecture == 0) return kHopperCrossover;
  const double cpu = cpu_rate(cores, is_double(precision));
  const auto saving = [&](const Card& on, double order) {
    return order * order * order * (1 / cpu - 1 / card_rate(on, is_double(precision)));
  };
  // The estimate is too rough for finer steps, or to promise anything beyond this range.
  constexpr int kStep = 512;
  for (int order = kHopperCrossover; order <= 2 * kHopperCrossover; order += kStep) {
    if (saving(card, order + kStep / 2.0) >= saving(kSmallestH100, kHopperCrossover)) return order;
  }
  return std::nullopt;
}

int usable_cores() {
  cpu_set_t cores;
  // It fails only on a machine with more cores than the set holds.
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : kMostCores;
}

}  // namespace tephra::standin
