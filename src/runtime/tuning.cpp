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
  Index leaf;
  std::array<Blocking::Tier, 4> tiers;
};

using enum Routine;
using enum PanelKind;

// Measured on Hopper, and the best guess elsewhere. The first entry that applies wins.
// clang-format off
constexpr std::array kBlockings{
  //    routine   panel scalars   rows  leaf  {columns remaining, panel width, window}...
  Entry{lu,       cpu,  "sdcz",  12288,    8, {{{8192, 512, 256}, {0, 256, 256}}}},
  Entry{lu,       cpu,  "sdcz",      0,   16, {{{8192, 512, 256}, {0, 256, 256}}}},
  Entry{qr,       cpu,  "sdcz",   8192,   32, {{{8192, 512, 256}, {0, 256, 256}}}},
  Entry{qr,       cpu,  "sdcz",      0,   16, {{{0, 256, 256}}}},
  Entry{cholesky, cpu,  "sdcz",   8192,  128, {{{16384, 1024}, {4096, 512}, {0, 128}}}},
  Entry{cholesky, cpu,  "sdcz",      0,   32, {{{4096, 512}, {0, 128}}}},
  Entry{lu,       gpu,  "cz",     8193,   32, {{{8192, 1024, 64}, {4096, 512, 128},
                                                {0, 256, 256}}}},
  Entry{lu,       gpu,  "sd",    12288,   32, {{{20480, 2048, 128}, {10240, 1024, 128},
                                                {6144, 512, 256}, {0, 256, 256}}}},
  Entry{lu,       gpu,  "sdcz",   1537,   32, {{{6144, 512, 256}, {0, 256, 256}}}},
  Entry{lu,       gpu,  "sdcz",      0,   32, {{{1537, 256, 256}, {0, 1536, 1536}}}},
  Entry{qr,       gpu,  "sdcz",  65536,   32, {{{4096, 512, 32}, {0, 128, 32}}}},
  Entry{qr,       gpu,  "sdcz",  20480,   32, {{{10240, 1024, 64}, {6144, 512, 256},
                                                {0, 256, 256}}}},
  Entry{qr,       gpu,  "sdcz",   1537,   32, {{{16384, 1024, 256}, {6144, 512, 256},
                                                {0, 256, 256}}}},
  Entry{qr,       gpu,  "sdcz",      0,   32, {{{1537, 256, 256}, {0, 1536, 1536}}}},
  Entry{cholesky, gpu,  "z",         0, 2048, {{{8193, 1024}, {2049, 512}, {0, 2048}}}},
  Entry{cholesky, gpu,  "s",         0, 4096, {{{12288, 1536}, {3073, 1024}, {0, 3072}}}},
  Entry{cholesky, gpu,  "dc",    20480, 4096, {{{12288, 2048}, {8193, 1024}, {4097, 512},
                                                {0, 4096}}}},
  Entry{cholesky, gpu,  "dc",    12288, 4096, {{{10000, 1536}, {4097, 768}, {0, 4096}}}},
  Entry{cholesky, gpu,  "dc",        0, 4096, {{{8193, 1024}, {4097, 512}, {0, 4096}}}},
};
// clang-format on

struct Preference {
  int architecture;
  PanelKind panel;
};

// On Hopper the GPU's panel wins at every size. The host back end's "GPU" leaves are LAPACK's
// without the copies.
constexpr std::array kPreferences{Preference{900, gpu}, Preference{0, gpu}};

// A card that was not measured keeps its panels unless it has less arithmetic than a CPU's cores:
// few multiprocessors, with two double-precision units each as on all but the x.0 architectures.
PanelKind faster_panel(const Problem& problem, const DeviceProperties& device) {
  for (const Preference& measured : kPreferences) {
    if (measured.architecture == device.architecture) return measured.panel;
  }
  const bool doubles = problem.precision == 'd' || problem.precision == 'z';
  const bool fast_doubles = device.architecture % 100 == 0 && device.architecture < 1100;
  return doubles && !fast_doubles && device.multiprocessors < 16 ? cpu : gpu;
}

// Devices divide the updates but not the chain of panels, so panels narrow earlier. Every device
// gets several.
Blocking shared_out(Blocking blocking, const Problem& problem, Index nb) {
  if (problem.routine != cholesky) {
    for (auto& tier : blocking.tiers) tier.min_remaining = tier.min_remaining * problem.devices / 2;
  }
  const Index share = std::min(problem.rows, problem.cols) / (Index{4} * problem.devices);
  return blocking.narrowed(std::max(share / nb * nb, nb));
}

}  // namespace

const Blocking::Tier& Blocking::tier_at(Index begin, Index cols) const {
  return *std::find_if(tiers.begin(), tiers.end(),
                       [&](const Tier& tier) { return cols - begin >= tier.min_remaining; });
}

Range Blocking::panel_at(Index begin, Index end, Index cols) const {
  return Range{0, end}.piece(begin, tier_at(begin, cols).width);
}

Index Blocking::widest_panel(Index end, Index cols) const {
  Index widest = 0;
  for_each_panel(end, cols, [&](Range panel) { widest = std::max(widest, panel.size()); });
  return widest;
}

Blocking Blocking::narrowed(Index width) const {
  Blocking narrower = *this;
  for (Tier& tier : narrower.tiers) tier.width = std::min(tier.width, width);
  return narrower;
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
  const PanelKind panel = overrides.panel.value_or(faster_panel(problem, device));
  const Entry& entry =
      *std::find_if(kBlockings.begin(), kBlockings.end(), [&](const Entry& candidate) {
        return candidate.routine == problem.routine && candidate.panel == panel &&
               candidate.precisions.find(problem.precision) != std::string_view::npos &&
               problem.rows >= candidate.min_rows;
      });
  Blocking blocking{panel, entry.tiers, entry.leaf};

  // An LU leaf that does not fit in the card's registers passes over all its columns for each.
  if (problem.routine == lu && panel == gpu && device.backend == Backend::cuda &&
      problem.rows > lu_rows_in_registers(device.multiprocessors)) {
    blocking = {panel, {{{16384, 1024, 32}, {0, 512, 32}}}, 8};
  }
  if (overrides.block_size) {
    const Index nb = *overrides.block_size;
    blocking.tiers = {{{0, nb, blocking.tiers[0].window}}};
  }
  if (problem.routine == qr) {
    const Index nb = layout_block_size(problem, overrides);
    for (auto& tier : blocking.tiers) tier.width = round_up(tier.width, nb);
  }
  if (panel == gpu && problem.routine != cholesky) {
    // One kernel for a whole small matrix saves launches, which only a GPU has.
    const bool whole =
        device.backend == Backend::cuda && problem.rows <= kSmallOrder && !overrides.block_size;
    blocking.leaf =
        whole ? kSmallOrder : std::min<Index>(blocking.leaf, leaf_width(problem.precision));
  }
  const Index nb = layout_block_size(problem, overrides);
  if (problem.devices > 1) return shared_out(blocking, problem, nb);
  // Transfers need several panels to overlap with.
  const Index quarter = std::min(problem.rows, problem.cols) / 4 / nb * nb;
  return problem.space == Space::host ? blocking.narrowed(std::max<Index>(quarter, 256)) : blocking;
}

// A block's Gram matrix costs as much as applying it to a quarter of its width.
Index reflector_block_size(Index sides, const Overrides& overrides) {
  return overrides.block_size.value_or(sides <= 512 ? 256 : (sides <= 8192 ? 512 : 1024));
}

Index triangle_block_size(Index order, const Overrides& overrides) {
  return overrides.block_size.value_or(std::clamp<Index>(round_up(order, 32), 32, 512));
}

Transport choose_transport(const Overrides& overrides) {
  Transport transport{.peer_access = overrides.peer_access};
  if (const auto nb = overrides.block_size) {
    transport.chunk_bytes = std::min(transport.chunk_bytes, 256 * *nb * *nb);
  }
  return transport;
}

// A redistribution takes longer than narrow panels do. A rank holds up to four whole panels, which
// should be no larger than its share.
Index width_among_ranks(const Problem& problem, Part form, Index fastest, Index matching) {
  constexpr Index kNarrow = 32;
  if (problem.devices == 1) return std::min(fastest, Tile::kLongestSide);
  const Index quarter = problem.cols / (Index{4} * problem.devices) / kNarrow * kNarrow;
  const Index widest = std::clamp(quarter, kNarrow, Tile::kLongestSide);
  const bool usable = matching >= std::min(fastest, kNarrow) && matching <= widest;
  if (usable) return matching;
  // A tile of wider blocks of columns is so shallow that it comes from few rows of a grid.
  return std::min({fastest, widest, form == Part::lower ? widest : 128});
}

// Every byte is copied several times on the host, which is quick only within the caches.
Transport transport_between_ranks(Network& network, Index width) {
  const Index most = 32 * width * width;
  return {.chunk_bytes = std::min(Index{2} << 20, most),
          .network = &network,
          .tile_bytes = std::min(Index{512} << 10, most)};
}

bool stays_on_cpu(const Problem& problem, const Overrides& overrides) {
  if (overrides.block_size) return false;
  const Index order = problem.routine == cholesky ? 128 : 96;
  return problem.rows * problem.cols <= order * order || std::min(problem.rows, problem.cols) <= 8;
}

bool too_few_sides_to_move(Index sides, const Overrides& overrides) {
  return sides < 64 && !overrides.block_size;
}

}  // namespace tephra
