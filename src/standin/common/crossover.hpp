// From which order a card is worth its start, as estimated from its rate and the CPU's.
#pragma once

#include <optional>

namespace tephra::standin {

// Measured on Hopper. Tephra is faster well below this order, but would take many calls to earn
// back its start.
inline constexpr int kHopperCrossover = 4096;

// As in DeviceProperties. The host back end has the architecture 0.
struct Card {
  int architecture = 0;
  int multiprocessors = 0;
  int double_slowdown = 0;
};

// At least kHopperCrossover, or nothing if the card is not clearly faster than the cores.
std::optional<int> crossover_for(const Card& card, char precision, int cores);

// Those that the calling thread may run on.
int usable_cores();

}  // namespace tephra::standin
