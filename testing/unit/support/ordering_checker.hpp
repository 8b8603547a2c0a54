// Finds missing waits from the order that was asked for, however the work happened to be timed.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "runtime/queue.hpp"

namespace tephra::test {

// Whether the regions share a byte.
bool overlap(Region a, Region b);

// Keeps a vector clock for each queue and each calling thread, and reports two overlapping
// accesses, one of them a write, with no order between them. It also reports an operand
// in the memory of a device that the queue cannot reach. It observes during its lifetime.
// Only submission, events and syncs count as order: the default queue's implicit waits and the
// program's own locks do not.
class OrderingChecker final : public Observer {
 public:
  // `ignored_wait` is an index into waits(), and is treated as if the code had left it out.
  explicit OrderingChecker(std::optional<std::size_t> ignored_wait = std::nullopt);
  OrderingChecker(const OrderingChecker&) = delete;
  OrderingChecker& operator=(const OrderingChecker&) = delete;
  ~OrderingChecker() override;

  // Read these while no other thread is inside the library.
  const std::vector<std::string>& races() const { return races_; }
  const std::vector<std::string>& strays() const { return strays_; }
  const std::vector<std::string>& waits() const { return waits_; }  // "<who> waits for <whom>"

  void submitting(Queue* queue, const Operation& operation) override;
  void recorded(Queue& queue, Event& event) override;
  void waited(Queue* queue, Event& event) override;
  void synchronized(Queue& queue) override;

 private:
  struct Actor;

  // How many operations of each actor are known to be over.
  using Clock = std::map<const Actor*, std::size_t>;

  struct Done {
    const char* name;
    std::vector<Access> accesses;
  };

  struct Actor {
    std::string name;
    Clock clock;
    std::vector<Done> history;
  };

  struct Recording {
    std::string queue_name;
    Clock clock;
  };

  static void merge(Clock& into, const Clock& from);

  Actor& calling_thread();
  Actor& submit_to(Queue* queue);

  std::optional<std::size_t> ignored_wait_;
  std::mutex mutex_;
  std::map<std::thread::id, Actor> threads_;
  std::map<std::pair<const Queue*, std::string>, Actor> queues_;
  std::map<const Event*, Recording> recordings_;
  std::vector<std::string> races_;
  std::vector<std::string> strays_;
  std::vector<std::string> waits_;
};

}  // namespace tephra::test
