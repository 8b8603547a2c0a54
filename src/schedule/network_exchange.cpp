#include "schedule/network_exchange.hpp"

#include "schedule/agree_on_status.hpp"

namespace tephra {

template <Scalar T>
NetworkExchange<T>::NetworkExchange(DeviceGroup& group, const Plan& plan, const Buffers<T>& buffers)
    : network_(*group.transport().network),
      queue_(group[0].panel_queue()),
      cyclic_(plan.layout.cyclic),
      ring_(buffers.relay_ring) {}

// After a failure. All ranks have started the same broadcasts, and the buffers are about to go.
template <Scalar T>
NetworkExchange<T>::~NetworkExchange() {
  for (int slot = 0; slot < Network::kBroadcasts; ++slot) network_.finish_broadcast(slot);
}

template <Scalar T>
int NetworkExchange<T>::gather(const Panels& panel, Range rows) {
  if (cyclic_.owner(panel[0].cols.begin) != network_.rank()) return Exchange<T>::kElsewhere;
  copy_to_replica(queue_, panel[0], rows);
  return 0;
}

// On the update queue the copies would wait for the very update that is to hide them.
template <Scalar T>
void NetworkExchange<T>::gather_on_all(const Panels& panel, Range rows, QueueRole /*role*/) {
  copy_to_replica(queue_, panel[0], rows);
  cyclic_.for_each_run(rows, [&](int owner, Range run) {
    add_chunks(owner, panel[0].whole.block(run, panel[0].cols));
  });
  relay_chunks();
}

template <Scalar T>
bool NetworkExchange<T>::broadcast(int /*root*/, const Panels& panel, Range rows,
                                   const PerDevice<Extras>& extras, bool succeeded) {
  const int owner = cyclic_.owner(panel[0].cols.begin);
  add_chunks(owner, panel[0].whole.block(rows, panel[0].cols));
  for (const Access& extra : extras[0]) add_chunks(owner, extra);
  relay_chunks();
  return agree_on_status(network_, succeeded ? 1 : 0) == 1;
}

template <Scalar T>
void NetworkExchange<T>::add_chunks(int root, const Access& access) {
  ring_.for_each_chunk(access.region, [&](Range bytes, Range cols, Ring::Buffer& buffer) {
    chunks_.push_back({root, access.region.block(bytes, cols), access.element_bytes, &buffer});
  });
}

// While one chunk leaves its device, the two before it are on the network.
template <Scalar T>
void NetworkExchange<T>::relay_chunks() {
  static_assert(Ring::kBuffers == 3 && Network::kBroadcasts == 2);
  const Index count = std::ssize(chunks_);
  const auto slot = [](Index chunk) { return narrow(chunk % Network::kBroadcasts); };
  for (Index i = 0; i < count + 2; ++i) {
    if (i < count) download(chunks_[i]);
    if (i >= 1 && i <= count) start(chunks_[i - 1], slot(i - 1));
    if (i >= 2) finish(chunks_[i - 2], slot(i - 2));
  }
  chunks_.clear();
}

template <Scalar T>
void NetworkExchange<T>::download(const Chunk& chunk) {
  if (chunk.root != network_.rank()) return;
  queue_.copy(chunk.on_device, chunk.on_host(), chunk.element_bytes);
  chunk.buffer->in_use = queue_.mark();
}

template <Scalar T>
void NetworkExchange<T>::start(const Chunk& chunk, int slot) {
  chunk.buffer->in_use.sync();
  const bool receives = chunk.root != network_.rank();
  on_host({"broadcast", {{chunk.on_host(), chunk.element_bytes, receives}}}, [&] {
    agree_on_status(network_);
    network_.start_broadcast(slot, chunk.on_host(), chunk.root);
  });
}

template <Scalar T>
void NetworkExchange<T>::finish(const Chunk& chunk, int slot) {
  const bool receives = chunk.root != network_.rank();
  on_host({"broadcast", {{chunk.on_host(), chunk.element_bytes, receives}}},
          [&] { network_.finish_broadcast(slot); });
  if (!receives) return;
  queue_.copy(chunk.on_host(), chunk.on_device, chunk.element_bytes);
  chunk.buffer->in_use = queue_.mark();
}

#define TEPHRA_INSTANTIATE(T) template class NetworkExchange<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
