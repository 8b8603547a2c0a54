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

// Three quarters, in whole tiles or leaves as long as there are several.
Index narrower(Index width) {
  const Index unit = width > 256 ? 128 : (width > 64 ? 32 : 1);
  return width * 3 / 4 / unit * unit;
}

}  // namespace

// In core, slabs double: work can start early, and soon there is more of it than of transfers.
Range Plan::slab_at(Index begin) const {
  const Range all{0, layout.cols};
  if (source == Space::device || out_of_core()) return all.piece(begin, capacity);
  const Index least_end = std::max({2 * begin, all.end / 16, ceil_div(1 << 19, layout.rows)});
  Index end = begin;
  while (end < least_end && end < layout.diagonal()) end = panel_at(end).end;
  return {begin, end < least_end || 4 * end > 3 * all.end ? all.end : end};
}

Plan plan_for_host_matrix(const Team& team, const Layout& layout, const Blocking& blocking,
                          const WorkspaceBytes& needs) {
  PerDevice<std::size_t> rooms{};
  const auto measure_rooms = [&] {
    for (int device = 0; device < team.size(); ++device) rooms.at(device) = team.room(device);
  };
  const auto fits = [&](const Plan& plan) {
    for (int device = 0; device < team.size(); ++device) {
      if (needs(plan, device) > rooms.at(device)) return false;
    }
    return true;
  };

  const Plan in_core{layout, blocking, Space::host, layout.cols};
  measure_rooms();
  if (fits(in_core)) return in_core;
  for (int device = 0; device < team.size(); ++device) team[device].pool().drop_idle();
  measure_rooms();
  if (fits(in_core)) return in_core;

  if (!team.transport().may_stream) throw NoRoom("the matrix does not fit beside other calls");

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
  throw NoRoom("even one column at a time needs ", needs(Slabs(in_core, 1).with_units(1), 0),
               " bytes on each device, but free memory and MAGMA_DEVICE_MEMORY leave ",
               *std::min_element(rooms.begin(), rooms.begin() + team.size()));
}

}  // namespace tephra
