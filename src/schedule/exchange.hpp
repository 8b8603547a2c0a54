// Moves rows of a panel between the devices' own parts and their replicas. Each move starts after
// the panel queues' earlier work, and precedes their later work.
#pragma once

#include "schedule/buffers.hpp"
#include "schedule/links.hpp"
#include "schedule/panel.hpp"

namespace tephra {

template <Scalar T>
class Exchange {
 public:
  using Panels = PerDevice<Panel<T>>;

  Exchange(Team& team, const Plan& plan, const PerDevice<Buffers<T>>& buffers);

  // Into the replica of one device, which it returns.
  int gather(const Panels& panel, Range rows);

  // Precedes the later work of the queues that have this role, instead.
  void gather_on_all(const Panels& panel, Range rows, QueueRole role);

  // From one replica to the others.
  void broadcast(int root, const Panels& panel, Range rows, const PerDevice<Extras>& extras);

  // From a device's replica to its own part.
  void scatter(int device, const Panel<T>& panel, Range rows);

 private:
  int choose_root(Range cols);
  void await_departures(QueueRole role);

  // From one device's own part into a replica, once both are `ready`. Its own replica it fills on
  // the queue that has this role.
  Mark contribute(const Panels& panel, Range rows, int from, int to, const PerDevice<Mark>& ready,
                  QueueRole role);
  PerDevice<Mark> mark_panel_queues();

  Team& team_;
  const Plan& plan_;
  Links links_;
  int next_root_ = 0;
};

}  // namespace tephra
