// Copies from one device of a group to another: directly if they are connected, and else through
// the sender's pinned buffers.
#pragma once

#include "runtime/device_group.hpp"
#include "transfer/ring.hpp"

namespace tephra {

class Links {
 public:
  explicit Links(DeviceGroup& group) : group_(group) {}

  // Call it for each device before any copy.
  void open(int device, HostView<std::byte> relay_ring);

  // A copy starts after the earlier work of the first queue, and ends on the second.
  Queue& departure(int from) const { return group_[from].queue(QueueRole::send); }
  Queue& arrival(int from, int to) const;

  void copy(int from, const Access& source, int to, const Access& target);

 private:
  DeviceGroup& group_;
  PerDevice<Ring> rings_;
};

}  // namespace tephra
