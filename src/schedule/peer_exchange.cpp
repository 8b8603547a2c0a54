#include "schedule/peer_exchange.hpp"

namespace tephra {

template <Scalar T>
PeerExchange<T>::PeerExchange(DeviceGroup& group, const Plan& plan,
                              const PerDevice<Buffers<T>>& buffers)
    : group_(group), plan_(plan), links_(group) {
  for (int device = 0; device < group.size(); ++device) {
    links_.open(device, buffers.at(device).relay_ring);
  }
}

// A panel that one device holds stays there. The devices take turns at the others.
template <Scalar T>
int PeerExchange<T>::choose_root(Range cols) {
  const Cyclic& cyclic = plan_.layout.cyclic;
  const bool one_block = cols.begin / cyclic.block == (cols.end - 1) / cyclic.block;
  const int root = one_block ? cyclic.owner(cols.begin) : next_root_;
  next_root_ = (root + 1) % group_.size();
  return root;
}

template <Scalar T>
void PeerExchange<T>::await_departures(QueueRole role) {
  for (int device = 0; device < group_.size(); ++device) {
    group_[device].queue(role).follow(links_.departure(device));
  }
}

template <Scalar T>
PerDevice<Mark> PeerExchange<T>::mark_panel_queues() {
  PerDevice<Mark> marks;
  for (int device = 0; device < group_.size(); ++device) {
    marks.at(device) = group_[device].panel_queue().mark();
  }
  return marks;
}

template <Scalar T>
Mark PeerExchange<T>::contribute(const Panels& panel, Range rows, int from, int to,
                                 const PerDevice<Mark>& ready, QueueRole role) {
  const Range cols = panel[0].cols;
  const LocalPart<T>& own = panel.at(from).own;
  const LocalPart<T>& whole = panel.at(to).whole;
  if (own.block(rows, cols).empty()) return {};
  if (from == to) {
    Queue& queue = group_[to].queue(role);
    queue.wait(ready.at(to));
    copy_to_replica(queue, panel.at(to), rows);
    return {};
  }
  links_.departure(from).wait(ready.at(from));
  links_.departure(from).wait(ready.at(to));
  plan_.layout.for_each_piece(from, rows, cols, [&](Range i, Range j) {
    links_.copy(from, own.block(i, j), to, whole.block(i, j));
  });
  return links_.arrival(from, to).mark();
}

template <Scalar T>
int PeerExchange<T>::gather(const Panels& panel, Range rows) {
  // A replica is free once the panel that it held has been sent on.
  await_departures(QueueRole::panel);
  const int root = choose_root(panel[0].cols);
  const PerDevice<Mark> ready = mark_panel_queues();
  PerDevice<Mark> arrived;
  for (int hop = 1; hop <= group_.size(); ++hop) {
    const int from = (root + hop) % group_.size();
    arrived.at(from) = contribute(panel, rows, from, root, ready, QueueRole::panel);
  }
  for (const Mark& mark : arrived) group_[root].panel_queue().wait(mark);
  return root;
}

// In each round every device sends to a different one, and in the last to itself.
template <Scalar T>
void PeerExchange<T>::gather_on_all(const Panels& panel, Range rows, QueueRole role) {
  if (rows.empty()) return;
  const PerDevice<Mark> ready = mark_panel_queues();
  PerDevice<PerDevice<Mark>> arrived;
  for (int hop = 1; hop <= group_.size(); ++hop) {
    for (int from = 0; from < group_.size(); ++from) {
      const int to = (from + hop) % group_.size();
      arrived.at(to).at(from) = contribute(panel, rows, from, to, ready, role);
    }
  }
  for (int device = 0; device < group_.size(); ++device) {
    for (const Mark& mark : arrived.at(device)) group_[device].queue(role).wait(mark);
  }
  await_departures(role);  // the own parts may be replaced later
}

// The devices that have the panel double in each round. The next root is served first.
template <Scalar T>
bool PeerExchange<T>::broadcast(int root, const Panels& panel, Range rows,
                                const PerDevice<Extras>& extras, bool succeeded) {
  const Range cols = panel[0].cols;
  const int devices = group_.size();
  PerDevice<Mark> arrived;
  arrived.at(root) = group_[root].panel_queue().mark();
  for (int served = 1; served < devices; served *= 2) {
    for (int rank = 0; rank < served && rank + served < devices; ++rank) {
      const int from = (root + rank) % devices;
      const int to = (from + served) % devices;
      links_.departure(from).wait(arrived.at(from));
      links_.departure(from).follow(group_[to].panel_queue());
      links_.copy(from, panel.at(from).whole.block(rows, cols), to,
                  panel.at(to).whole.block(rows, cols));
      for (std::size_t i = 0; i < extras[0].size(); ++i) {
        links_.copy(from, extras.at(from).at(i), to, extras.at(to).at(i));
      }
      arrived.at(to) = links_.arrival(from, to).mark();
      group_[to].panel_queue().wait(arrived.at(to));
    }
  }
  return succeeded;
}

#define TEPHRA_INSTANTIATE(T) template class PeerExchange<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
