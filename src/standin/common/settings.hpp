// MAGMA_LAPACK_MIN_N and MAGMA_LAPACK_STATS.
#pragma once

#include <atomic>
#include <optional>
#include <string_view>

#include "standin/common/crossover.hpp"

namespace tephra::standin {

struct Crossover {
  int order = kHopperCrossover;  // a slower card raises it, unless it is chosen
  bool is_chosen = false;        // by the user, who then wants Tephra even without a GPU

  bool operator==(const Crossover&) const = default;
};

// Pure functions of a variable's text, which is empty if it is unset. They return nothing for a
// text that is not understood.
std::optional<Crossover> parse_crossover(std::string_view text);
std::optional<bool> parse_statistics(std::string_view text);

struct Settings {
  Crossover crossover;
  bool statistics = false;
};

namespace detail {
inline constinit std::atomic<const Settings*> known_settings = nullptr;
const Settings& read_settings_once();
}  // namespace detail

// Read at the first call. A bad value is reported then, and gives way to the default.
inline const Settings& settings() {
  const Settings* known = detail::known_settings.load(std::memory_order_acquire);
  return known != nullptr ? *known : detail::read_settings_once();
}

}  // namespace tephra::standin
