// The device's part of the QR iteration: similarity transformations of an unreduced block of H.
#pragma once

#include <vector>

#include "kernels/bulge_chase.hpp"
#include "runtime/context.hpp"

namespace tephra {

// The panel queue keeps the block itself up to date. The update queue does the rest of H and Z,
// which the iteration never reads, so that work can lag.
template <Scalar T>
class Sweeps {
 public:
  Sweeps() = default;

  // No window of `transform` is wider than `widest`. Chains have `forced_bulges`, if given.
  Sweeps(Context& context, Arena& arena, Index order, Index widest,
         std::optional<Index> forced_bulges);

  // Z may be empty. Without `whole_h`, nothing outside the blocks is updated.
  void start(DeviceView<T> h, bool whole_h, DeviceView<T> z);

  // Chases this many bulges through the block.
  void sweep(Range block, const Shifts<Real<T>>& shifts, Index bulges);

  // Applies V, which is pinned, to everything but the window itself.
  void transform(Range block, Range window, HostView<T> v);

  // Gives the update queue its work so far.
  void flush();

  // The panel queue's later work follows all updates.
  void finish();

 private:
  struct Update {
    Windows windows;
    DeviceView<T> u;
    Reach reach;
  };

  DeviceView<T> take_room(Index side, Index count);
  void update(Range block, const Windows& windows, DeviceView<T> u);

  BulgeChaseKernels<T>* near_ = nullptr;  // on the panel queue
  BulgeChaseKernels<T>* far_ = nullptr;   // on the update queue
  Index window_ = 0;                      // of a chain
  Index chain_bulges_ = 0;
  DeviceView<T> ring_;  // each column is a slot for several transformations
  std::vector<Mark> readers_;
  Index slot_ = 0;
  Index used_ = 0;  // of that slot
  DeviceView<T> h_;
  DeviceView<T> z_;
  bool whole_h_ = false;
  std::vector<Update> pending_;
};

}  // namespace tephra
