// Moves rows of a panel between the devices' own parts and their replicas. Each move starts after
// the panel queues' earlier work, and precedes their later work.
#pragma once

#include "kernels/blas.hpp"
#include "schedule/panel.hpp"

namespace tephra {

template <Scalar T>
class Exchange {
 public:
  using Panels = PerDevice<Panel<T>>;

  static constexpr int kElsewhere = -1;  // a device of another process

  virtual ~Exchange() = default;

  // Into the replica of one device, the root. Returns that member of the group, or kElsewhere.
  virtual int gather(const Panels& panel, Range rows) = 0;

  // Is only sure to precede the later work of the queues that have this role.
  virtual void gather_on_all(const Panels& panel, Range rows, QueueRole role) = 0;

  // From the root's replica to the others. Tells all whether the root has `succeeded`.
  virtual bool broadcast(int root, const Panels& panel, Range rows, const PerDevice<Extras>& extras,
                         bool succeeded) = 0;
};

// From a device's own part to its replica.
template <Scalar T>
void copy_to_replica(Queue& queue, const Panel<T>& panel, Range rows) {
  panel.own.layout.for_each_piece(panel.own.device, rows, panel.cols, [&](Range i, Range j) {
    Blas<T>::on(queue).copy(Part::all, panel.own.block(i, j), panel.whole.block(i, j));
  });
}

template <Scalar T>
void copy_from_replica(Queue& queue, const Panel<T>& panel, Range rows) {
  const auto copy = [&](Range i, Range j, Part part) {
    Blas<T>::on(queue).copy(part, panel.whole.block(i, j), panel.own.block(i, j));
  };
  panel.own.layout.for_each_part(panel.own.device, rows, panel.cols, copy);
}

}  // namespace tephra
