// Calls that bring a host matrix share a card while all fit in its memory. One that does not fit
// may take all the room that it finds, so it runs alone.
#pragma once

#include <map>
#include <mutex>
#include <shared_mutex>
#include <span>

#include "runtime/context.hpp"

namespace tephra {

class CardLocks {
 public:
  void add(const Device& device) { cards_.try_emplace(device.properties().ordinal); }

  // Calls attempt(false) beside other calls unless that is hopeless, and if it finds no room
  // attempt(true) alone.
  template <class Attempt>
  void run(std::span<ContextPool* const> pools, std::size_t matrix_bytes, Attempt&& attempt) {
    const std::size_t memory =
        std::min(pools[0]->memory_cap(), pools[0]->device().properties().memory_bytes);
    if (matrix_bytes <= memory / 4) {
      try {
        const auto beside_others = lock<std::shared_lock<std::shared_mutex>>(pools);
        return attempt(false);
      } catch (const WorkspaceUnavailable&) {  // NOLINT(bugprone-empty-catch): the next attempt
                                               // reports it
      }
    }
    const auto alone = lock<std::unique_lock<std::shared_mutex>>(pools);
    attempt(true);
  }

 private:
  // In the order of the cards, so that no two calls wait for each other.
  template <class Lock>
  std::vector<Lock> lock(std::span<ContextPool* const> pools) {
    std::vector<Lock> locks;
    for (auto& [ordinal, mutex] : cards_) {
      const auto is_there = [card = ordinal](const ContextPool* pool) {
        return pool->device().properties().ordinal == card;
      };
      if (std::ranges::any_of(pools, is_there)) locks.emplace_back(mutex);
    }
    return locks;
  }

  std::map<int, std::shared_mutex> cards_;
};

}  // namespace tephra
