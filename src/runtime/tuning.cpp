#include "runtime/tuning.hpp"

#include <string_view>

#include "core/limits.hpp"

namespace tephra {
namespace {

struct Entry {
  Routine routine;
  PanelKind panel;
  std::string_view precisions;
  Index min_rows;
  std::array<Blocking::Tier, 4> tiers;
  Index window;
  Index leaf;
};

using enum Routine;
using enum PanelKind;

// Measured on Hopper. The first entry that applies wins.
// clang-format off
constexpr std::array kTable{
    //    routine   panel precisions rows  {columns remaining, panel width}...   window  leaf
    Entry{lu,       cpu, "sdcz", 12288, {{{8192, 512}, {0, 256}}},                  256,    8},
    Entry{lu,       cpu, "sdcz",     0, {{{8192, 512}, {0, 256}}},                  256,   16},
    Entry{qr,       cpu, "sdcz",  8192, {{{8192, 512}, {0, 256}}},                  256,   32},
    Entry{qr,       cpu, "sdcz",     0, {{{0, 256}}},                               256,   16},
    Entry{cholesky, cpu, "sdcz",  8192, {{{16384, 1024}, {4096, 512}, {0, 128}}},     0,  128},
    Entry{cholesky, cpu, "sdcz",     0, {{{4096, 512}, {0, 128}}},                    0,   32},
    Entry{lu,       gpu, "sdcz", 67000, {{{16384, 1024}, {0, 512}}},                 32,    8},
    Entry{lu,       gpu, "cz",    8193, {{{8192, 1024}, {4096, 512}, {0, 256}}},     64,   32},
    Entry{lu,       gpu, "sd",   12288, {{{20480, 2048}, {10240, 1024}, {6144, 512}, {0, 256}}}, 128, 32},
    Entry{lu,       gpu, "sdcz",  1537, {{{6144, 512}, {0, 256}}},                  256,   32},
    Entry{lu,       gpu, "sdcz",     0, {{{1537, 256}, {0, 1536}}},                1536,   32},
    Entry{qr,       gpu, "sdcz", 65536, {{{4096, 512}, {0, 128}}},                   32,   32},
    Entry{qr,       gpu, "sdcz", 20480, {{{10240, 1024}, {6144, 512}, {0, 256}}},    64,   32},
    Entry{qr,       gpu, "sdcz",  1537, {{{16384, 1024}, {6144, 512}, {0, 256}}},   256,   32},
    Entry{qr,       gpu, "sdcz",     0, {{{1537, 256}, {0, 1536}}},                1536,   32},
    Entry{cholesky, gpu, "z",        0, {{{8193, 1024}, {2049, 512}, {0, 2048}}},     0, 2048},
    Entry{cholesky, gpu, "sdc",      0, {{{12288, 2048}, {8193, 1024}, {4097, 512}, {0, 4096}}}, 0, 4096},
};
// clang-format on

// The host back end's leaves are LAPACK's too, and the CPU path would only add copies.
PanelKind faster_panel(const DeviceProperties& /*device*/) { return gpu; }

}  // namespace

Range Blocking::panel_at(Index begin, Index end, Index cols) const {
  const auto* tier = tiers.begin();
  while (cols - begin < tier->min_remaining) ++tier;
  return Range{0, end}.piece(begin, tier->width);
}

Index Blocking::widest_panel(Index end, Index cols) const {
  Index widest = 0;
  for (Range at = panel_at(0, end, cols); !at.empty(); at = panel_at(at.end, end, cols)) {
    widest = std::max(widest, at.size());
  }
  return widest;
}

Index Blocking::panel_count(Index end, Index cols) const {
  Index count = 0;
  for (Index begin = 0; begin < end; begin = panel_at(begin, end, cols).end) ++count;
  return count;
}

Index layout_block_size(const Problem& problem, const Overrides& overrides) {
  if (overrides.block_size) return *overrides.block_size;
  const Index diagonal = std::min(problem.rows, problem.cols);
  if (diagonal <= 256) return 32;
  if (diagonal <= 8192) return 128;
  return problem.routine == qr ? 256 : 512;
}

Blocking choose_blocking(const Problem& problem, const DeviceProperties& device,
                         const Overrides& overrides) {
  const PanelKind panel = overrides.panel.value_or(faster_panel(device));
  const Entry& entry = *std::find_if(kTable.begin(), kTable.end(), [&](const Entry& candidate) {
    return candidate.routine == problem.routine && candidate.panel == panel &&
           candidate.precisions.find(problem.precision) != std::string_view::npos &&
           problem.rows >= candidate.min_rows;
  });
  Blocking blocking{panel, entry.tiers, entry.window, entry.leaf};

  if (overrides.block_size) {
    const Index nb = *overrides.block_size;
    blocking.tiers = {{{0, problem.routine == lu ? std::min(nb, kMaxSwaps) : nb}}};
  }
  if (problem.routine == qr) {
    const Index nb = layout_block_size(problem, overrides);
    for (auto& tier : blocking.tiers) tier.width = round_up(tier.width, nb);
  }
  if (panel == gpu && problem.routine != cholesky) {
    blocking.leaf = std::min<Index>(blocking.leaf, leaf_width(problem.precision));
    if (!overrides.block_size) blocking.small = small_order(problem.precision);
  }
  return blocking;
}

}  // namespace tephra
