#include "schedule/plan.hpp"

#include "core/error.hpp"

namespace tephra {
namespace {

// Out of core, all panels have one width and every slab gives each device the same number of them,
// so that a column takes the place of the one a slab before it.
struct Slabs {
  Plan plan;
  Index unit;

  Slabs(const Plan& in_core, Index width) : plan(in_core), unit(width) {
    plan.blocking.tiers = {{{0, width, in_core.window_at({0, 0})}}};
    if (!plan.layout.deals_columns()) return;
    plan.layout.cyclic.block = width;
    unit *= plan.devices();
  }

  Plan with_units(Index count) const {
    Plan sized = plan;
    sized.capacity = std::min(count * unit, plan.layout.cols);
    return sized;
  }

  // The most units that fit, which may be none.
  template <class Fits>
  Index most_units(Fits&& fits) const {
    Range counts{0, ceil_div(plan.layout.cols, unit) + 1};
    // The whole matrix needs no room for earlier panels, so it may fit where less does not.
    if (fits(with_units(--counts.end))) return counts.end;
    while (counts.size() > 1) {
      const Index middle = counts.begin + counts.size() / 2;
      (fits(with_units(middle)) ? counts.begin : counts.end) = middle;
    }
    return counts.begin;
  }
};

// A panel that must shrink stays a whole number of product tiles, or else of leaves, as long as it
// has more than two of them.
constexpr std::array<Index, 3> kWidthUnits{128, 32, 1};

// Slabs start at this fraction of the columns, and at this many entries, so that each hides the
// fixed costs of its transfers.
constexpr Index kFirstSlabFraction = 16;
constexpr Index kLeastSlabEntries = 1 << 19;

// Three quarters.
Index narrower(Index width) {
  const Index unit =
      *std::ranges::find_if(kWidthUnits, [&](Index size) { return size == 1 || width > 2 * size; });
  return width * 3 / 4 / unit * unit;
}

}  // namespace

// In core, slabs double: work can start early, and soon there is more of it than of transfers.
Range Plan::slab_at(Index begin) const {
  const Range all{0, layout.cols};
  if (source == Space::device || out_of_core()) return all.piece(begin, capacity);
  const Index least_end =
      std::max({2 * begin, all.end / kFirstSlabFraction, ceil_div(kLeastSlabEntries, layout.rows)});
  Index end = begin;
  while (end < least_end && end < layout.diagonal()) end = panel_at(end).end;
  return {begin, end < least_end || 4 * end > 3 * all.end ? all.end : end};
}

Plan plan_for_host_matrix(const DeviceGroup& group, const Plan& in_core,
                          const WorkspaceBytes& needs) {
  PerDevice<std::size_t> rooms{};
  const auto measure_rooms = [&] {
    for (int device = 0; device < group.size(); ++device) rooms.at(device) = group.room(device);
  };
  const auto fits = [&](const Plan& plan) {
    for (int device = 0; device < group.size(); ++device) {
      if (needs(plan, device) > rooms.at(device)) return false;
    }
    return true;
  };

  measure_rooms();
  if (fits(in_core)) return in_core;
  for (int device = 0; device < group.size(); ++device) group[device].pool().drop_idle();
  measure_rooms();
  if (fits(in_core)) return in_core;

  if (!group.transport().may_stream)
    throw WorkspaceUnavailable("the matrix does not fit beside other calls");

  // Every slab has all earlier panels sent to it again, which only a wide slab's updates can hide.
  // So panels give up width until the slab is several times as wide.
  constexpr Index kUnitsWanted = 5;
  constexpr Index kNarrowPanel = 32;
  for (Index width = in_core.widest_panel(); width > 0; width = narrower(width)) {
    const Slabs slabs(in_core, width);
    const Index units = slabs.most_units(fits);
    const Plan plan = slabs.with_units(units);
    if (units >= (width > kNarrowPanel ? kUnitsWanted : 1) || !plan.out_of_core()) return plan;
  }
  throw WorkspaceUnavailable(
      "even one column at a time needs ", needs(Slabs(in_core, 1).with_units(1), 0),
      " bytes on each device, but free memory and MAGMA_DEVICE_MEMORY leave ",
      *std::min_element(rooms.begin(), rooms.begin() + group.size()));
}

}  // namespace tephra
