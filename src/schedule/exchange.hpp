// Moves a panel between devices: to the one that factors it, from there to all, and back into the
// matrix. Each move starts after the panel queues' earlier work, and precedes their later work.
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

  // Returns the device that now has the whole panel.
  int gather(const Panels& panel);

  void broadcast(int root, const Panels& panel, const PerDevice<Extras>& extras);

  void scatter(int device, const Panel<T>& panel);

 private:
  int choose_root(Range cols);

  Team& team_;
  const Plan& plan_;
  Links links_;
  int next_root_ = 0;
};

}  // namespace tephra
