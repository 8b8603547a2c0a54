// What exists from the first magma_init to the last magma_finalize.
#pragma once

#include <cstdint>
#include <deque>
#include <list>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "library/selection.hpp"
#include "runtime/card_locks.hpp"
#include "runtime/context.hpp"

namespace tephra::api {

class Library {
 public:
  Library(Devices devices, const Settings& settings);

  // Counted. `close` throws not_initialized if there is no `open` left to match.
  static void open() { open_for_rank(std::nullopt); }
  static void open_for_rank(std::optional<int> rank_on_node);
  static void close();

  // The open library. `get` throws not_initialized where `find` returns null.
  static Library& get();
  static Library* find();

  // What can release `pointer`, even if the library that allocated it is closed.
  static std::shared_ptr<MemoryOwner> owner_of(const void* pointer);

  // As the calling thread sees them. If the program has made a CUDA context of its own current, the
  // devices of that card work in it.
  const Devices& devices() const;
  ContextPool& pool(const Device& device);

  // That of every pool.
  std::size_t memory_cap() const { return pools_.front().memory_cap(); }

  CardLocks& card_locks() { return card_locks_; }

  // The calling thread's device: the one that it chose last, unless CUDA's current card has since
  // become that of another.
  Device& current() const;
  void make_current(Device& device) const;

  // The ranks on a node take the devices in turn. It becomes the current one.
  Device& take_device(int rank_on_node) const;

  // Starts the current device, or the rank's. If that fails, it passes over to the next that works,
  // which becomes every thread's first device. The rest start at first use, since starting takes
  // memory on a card.
  void start_first_device(std::optional<int> rank_on_node = std::nullopt);

 private:
  // The devices for one context of the program's, and pools for those that work in it.
  struct OwnContext {
    Devices devices;
    std::deque<ContextPool> pools;
  };

  const Devices& devices_in_callers_context() const;

  std::uint64_t generation_;  // tells a thread's choice from one made before magma_finalize
  int first_device_ = 0;
  std::vector<bool> is_passed_over_;

  // Destroyed from the last up: the pools' queues report to the trace, and both use the devices.
  Devices devices_;
  std::unique_ptr<Observer> trace_;
  std::deque<ContextPool> pools_;
  mutable std::mutex own_contexts_mutex_;
  mutable std::list<OwnContext> own_contexts_;
  CardLocks card_locks_;
};

}  // namespace tephra::api
