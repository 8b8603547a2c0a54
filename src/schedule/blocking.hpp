// How a factorization cuts its matrix. Each family supplies its own measurements, as a Tuning.
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "core/view.hpp"
#include "runtime/settings.hpp"

namespace tephra {

struct Problem {
  char precision;  // 's', 'd', 'c' or 'z'
  Index rows;
  Index cols;
  int devices = 1;
  Space space = Space::device;  // of the matrix
};

// A matrix is factored by panels, which set the depth of the trailing updates. A panel is halved
// down to windows, and a window is swept by leaves, the pieces that LAPACK or one kernel factors.
struct Blocking {
  struct Tier {
    Index min_remaining = 0;  // columns still to the right of the panel's start
    Index width = 0;
    Index window = 0;  // 0 where panels are halved down to leaves
  };

  PanelKind panel = PanelKind::cpu;
  std::array<Tier, 4> tiers;  // the first that applies wins; one has min_remaining 0
  Index leaf = 0;

  const Tier& tier_at(Index begin, Index cols) const;

  // The panel that starts at `begin`, in a matrix of `cols` columns whose diagonal ends at `end`.
  Range panel_at(Index begin, Index end, Index cols) const;
  Index widest_panel(Index end, Index cols) const;

  template <class Visit>
  void for_each_panel(Index end, Index cols, Visit&& visit) const {
    for (Range at = panel_at(0, end, cols); !at.empty(); at = panel_at(at.end, end, cols))
      visit(at);
  }

  // The same with no panel wider than `width`.
  Blocking narrowed(Index width) const;
};

struct Tuning {
  struct Entry {
    PanelKind panel;
    std::string_view precisions;
    Index min_rows;
    Index leaf;
    std::array<Blocking::Tier, 4> tiers;
  };

  std::span<const Entry> table;  // the first entry that applies wins
  Index largest_block;           // the layout's block size, for large matrices
  Index cpu_order;               // up to which LAPACK is done before a host matrix could travel

  // Adapts an entry of the table, with MAGMA_NB applied, to the problem and the device. May be
  // null.
  void (*adapt)(Blocking&, const Problem&, const DeviceProperties&, const Overrides&);

  // The `nb` of the public getters, which fixes data layouts.
  Index block_size(const Problem& problem, const Overrides& overrides) const;

  Blocking blocking(const Problem& problem, const DeviceProperties& device,
                    const Overrides& overrides) const;

  bool stays_on_cpu(const Problem& problem, const Overrides& overrides) const;
};

// For `adapt`, where a leaf is a tall strip of columns whose factorization is a chain of steps.
void adapt_to_column_leaves(Blocking& blocking, const Problem& problem,
                            const DeviceProperties& device, const Overrides& overrides);

// Whether the CPU has solved for this many columns before host factors could reach a device.
inline bool too_few_rhs_to_move(Index columns, const Overrides& overrides) {
  return columns < 64 && !overrides.block_size;
}

}  // namespace tephra
