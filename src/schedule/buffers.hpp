// The memory that the schedule itself needs on a device, beside that of the steps.
#pragma once

#include "schedule/plan.hpp"
#include "transfer/ring.hpp"

namespace tephra {

template <Scalar T>
struct Buffers {
  Buffers() = default;

  Buffers(Arena& arena, const DeviceGroup& group, const Plan& plan, int device) {
    const Layout& layout = plan.layout;
    const auto matrix = [&](Index rows, Index cols) {
      const auto [down, across] = layout.oriented(rows, cols);
      return arena.device<T>(down, across);
    };
    const auto ring = [&] {
      return Ring::lay_out(arena, group.transport().chunk_bytes,
                           layout.rows * layout.cols * Index{sizeof(T)});
    };
    const Index own_rows = layout.local_rows(device, {0, layout.rows}).end;
    if (plan.source == Space::host) {
      columns = matrix(own_rows, plan.capacity_of(device));
      upload_ring = ring();
      download_ring = ring();
    }
    if (plan.out_of_core()) {
      for (auto& panel : reloaded) panel = matrix(own_rows, plan.widest_panel());
    }
    if (plan.devices() > 1) {
      for (auto& panel : replicas) panel = matrix(layout.rows, plan.widest_panel());
      if (plan.devices() > group.size() || !group.is_connected(device)) relay_ring = ring();
    }
  }

  DeviceView<T> columns;                            // the device's share of a host matrix
  std::array<DeviceView<T>, kPanelSlots> reloaded;  // its share of a panel of an earlier slab
  std::array<DeviceView<T>, kPanelSlots> replicas;  // whole panels
  HostView<std::byte> upload_ring;
  HostView<std::byte> download_ring;
  HostView<std::byte> relay_ring;  // towards other ranks, or devices without a connection
};

}  // namespace tephra
