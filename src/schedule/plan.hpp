// How one call cuts its matrix into panels and slabs, and where it keeps them.
#pragma once

#include <functional>

#include "core/layout.hpp"
#include "runtime/device_group.hpp"
#include "schedule/blocking.hpp"

namespace tephra {

// Two panels are in use at once, so whatever a panel keeps for its updates has two slots.
inline constexpr int kPanelSlots = 2;

// A slab is a run of panels that is brought up to date and factored while the columns to its right
// are still on the host. A matrix that starts on the devices is one slab.
struct Plan {
  Layout layout;
  Blocking blocking;
  Space source = Space::device;
  Index capacity = layout.cols;  // the columns that the devices hold at once

  bool out_of_core() const { return capacity < layout.cols; }
  bool cpu_panels() const { return blocking.panel == PanelKind::cpu; }
  int devices() const { return layout.cyclic.devices; }

  Range rows_from(Index first) const { return {first, layout.rows}; }
  Index window_at(Range panel) const { return blocking.tier_at(panel.begin, layout.cols).window; }

  // Both are empty at the end.
  Range panel_at(Index begin) const {
    return blocking.panel_at(begin, layout.diagonal(), layout.cols);
  }
  Range slab_at(Index begin) const;

  Index widest_panel() const { return blocking.widest_panel(layout.diagonal(), layout.cols); }

  template <class Visit>
  void for_each_panel(Visit&& visit) const {
    blocking.for_each_panel(layout.diagonal(), layout.cols, visit);
  }

  // The most of the columns `capacity` that the device holds.
  Index capacity_of(int device) const { return layout.local_cols(device, {0, capacity}).end; }
};

// The device workspace that a plan needs on a member of the group.
using WorkspaceBytes = std::function<std::size_t(const Plan&, int)>;

// Keeps the whole matrix on the devices if it fits. Throws device_alloc if not even a few columns
// do.
Plan plan_for_host_matrix(const DeviceGroup& group, const Plan& in_core,
                          const WorkspaceBytes& needs);

}  // namespace tephra
