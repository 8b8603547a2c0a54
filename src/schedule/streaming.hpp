// Moves a host matrix through the devices: columns arrive ahead of their slab, and leave as soon
// as they are finished.
#pragma once

#include <deque>

#include "schedule/buffers.hpp"
#include "schedule/panel.hpp"
#include "transfer/staged_copier.hpp"

namespace tephra {

template <Scalar T>
class Streaming {
 public:
  // Makes the queues and threads that the constructor will ask for.
  static void prepare(DeviceGroup& group, const Plan& plan);

  // Starts to load as many columns as the devices hold.
  Streaming(DeviceGroup& group, const Plan& plan, const PerDevice<Buffers<T>>& buffers,
            HostView<T> a);

  // Where a column of the matrix is while it is on the device.
  LocalPart<T> local_part(int device, Index col) const;

  // The panel queues wait for the next slab.
  void await_slab();

  // Loads each device's part of some rows of a panel of an earlier slab, between the earlier and
  // the later work of the panel queues.
  void reload_panel(const PerDevice<Panel<T>>& panel, Range rows);

  // Stores a block after all earlier work. Out of core, the next slab's columns take its place.
  void store(Range rows, Range cols);

  // The panel queues wait for all earlier stores.
  void await_stores();

  // Returns once the host matrix is complete.
  void finish();

 private:
  struct Route {
    Route(Context& context, ThreadPool& threads, const Buffers<T>& buffers,
          StagedCopier::Options options);

    StagedCopier up;
    StagedCopier down;
    std::deque<FutureMark> slabs;  // the last load of each slab that is not yet awaited
    std::vector<FutureMark> stores;
  };

  std::vector<Copy> copies(const LocalPart<T>& local, Range rows, Range cols) const;
  void load(int device, Range cols, const FutureMark& after);

  DeviceGroup& group_;
  const Plan& plan_;
  const PerDevice<Buffers<T>>& buffers_;
  LocalPart<T, Space::host> host_;
  std::deque<Route> routes_;
};

}  // namespace tephra
