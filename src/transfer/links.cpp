#include "transfer/links.hpp"

namespace tephra {

void Links::open(int device, HostView<std::byte> relay_ring) {
  departure(device);
  if (relay_ring.empty()) return;
  rings_.at(device) = Ring(relay_ring);
  for (int to = 0; to < group_.size(); ++to) arrival(device, to);
}

Queue& Links::arrival(int from, int to) const {
  return group_.is_connected(from, to) ? departure(from) : group_[to].queue(QueueRole::receive);
}

void Links::copy(int from, const Access& source, int to, const Access& target) {
  Queue& sender = departure(from);
  if (group_.is_connected(from, to)) {
    return sender.copy(source.region, target.region, source.element_bytes, &group_[to].device());
  }
  Queue& receiver = arrival(from, to);
  rings_.at(from).for_each_chunk(source.region, [&](Range bytes, Range cols, Ring::Buffer& buffer) {
    const Region chunk = source.region.block(bytes, cols);
    sender.wait(buffer.in_use);
    sender.copy(chunk, buffer.packed(chunk), source.element_bytes);
    receiver.follow(sender);
    receiver.copy(buffer.packed(chunk), target.region.block(bytes, cols), source.element_bytes);
    buffer.in_use = receiver.mark();
  });
}

}  // namespace tephra
