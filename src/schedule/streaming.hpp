// Moves a host matrix through the devices: columns arrive ahead of their slab, and leave as soon
// as they are finished.
#pragma once

#include <deque>

#include "schedule/buffers.hpp"
#include "schedule/courier.hpp"
#include "schedule/panel.hpp"

namespace tephra {

template <Scalar T>
class Streaming {
 public:
  // Starts to load as many columns as the devices hold.
  Streaming(Team& team, const Plan& plan, const PerDevice<Buffers<T>>& buffers, HostView<T> a);

  // Where a column of the matrix is while it is on the device.
  Share<T> share(int device, Index col) const;

  // The panel queues wait for the next slab.
  void await_slab();

  // Loads each device's part of some rows of a panel of an earlier slab, between the earlier and
  // the later work of the panel queues.
  void recall(const PerDevice<Panel<T>>& panel, Range rows);

  // Stores a block after all earlier work. Out of core, the next slab's columns take its place.
  void store(Range rows, Range cols);

  // The panel queues wait for all earlier stores.
  void await_stores();

  // Returns once the host matrix is complete.
  void finish();

 private:
  struct Route {
    Route(Context& context, Crew& crew, const Buffers<T>& buffers, Courier::Manner manner);

    Courier up;
    Courier down;
    std::deque<Ticket> slabs;  // the last load of each slab that is not yet awaited
    std::vector<Ticket> stores;
  };

  std::vector<Parcel> parcels(const Share<T>& share, Range rows, Range cols) const;
  void load(int device, Range cols, const Ticket& after);

  Team& team_;
  const Plan& plan_;
  const PerDevice<Buffers<T>>& buffers_;
  Share<T, Space::host> host_;
  std::deque<Route> routes_;
};

}  // namespace tephra
