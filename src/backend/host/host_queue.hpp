// Queues and events on threads, ordered as CUDA's streams and events are.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "runtime/device.hpp"
#include "runtime/worker.hpp"

namespace tephra::host {

class HostQueue final : public Queue {
 public:
  HostQueue(Device& device, QueueRole role);

  // The default queue, or an alias of it: all of a device share `default_worker`.
  HostQueue(Device& device, std::shared_ptr<Worker> default_worker);

  ~HostQueue() override;

  // Runs `task` after all earlier work of this queue. What it throws is rethrown by sync().
  void submit(std::function<void()> task);

  // Returns once the earlier work of every queue in the process is done.
  static void drain_all();

 private:
  // A device's default queue and its user queues each wait for the other's earlier work.
  enum class Kind { library, user, default_queue };

  HostQueue(Device& device, const char* label, Kind kind, std::shared_ptr<Worker> worker);

  void follow_implicit_predecessors();

  void do_record(Event& event) override;
  void do_wait(Event& event) override;
  void do_sync() override;
  void do_copy(Region from, Region to) override;
  std::byte* do_allocate(std::size_t bytes) override;
  void do_release(std::byte* memory) noexcept override;

  Kind kind_;
  std::shared_ptr<Worker> worker_;
};

std::unique_ptr<Event> create_host_event(Timing timing);

}  // namespace tephra::host
