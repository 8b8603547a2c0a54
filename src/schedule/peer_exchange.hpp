// The exchange among the devices of one process.
#pragma once

#include "schedule/buffers.hpp"
#include "schedule/exchange.hpp"
#include "transfer/links.hpp"

namespace tephra {

template <Scalar T>
class PeerExchange final : public Exchange<T> {
 public:
  using typename Exchange<T>::Panels;

  PeerExchange(DeviceGroup& group, const Plan& plan, const PerDevice<Buffers<T>>& buffers);

  int gather(const Panels& panel, Range rows) override;
  void gather_on_all(const Panels& panel, Range rows, QueueRole role) override;
  bool broadcast(int root, const Panels& panel, Range rows, const PerDevice<Extras>& extras,
                 bool succeeded) override;

 private:
  int choose_root(Range cols);
  void await_departures(QueueRole role);

  // From one device's own part into a replica, once both are `ready`. Its own replica it fills on
  // the queue that has this role.
  Mark contribute(const Panels& panel, Range rows, int from, int to, const PerDevice<Mark>& ready,
                  QueueRole role);
  PerDevice<Mark> mark_panel_queues();

  DeviceGroup& group_;
  const Plan& plan_;
  Links links_;
  int next_root_ = 0;
};

}  // namespace tephra
