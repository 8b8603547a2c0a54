#include "schedule/blocking.hpp"

#include "core/limits.hpp"

namespace tephra {
namespace {

using enum PanelKind;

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

Index Tuning::block_size(const Problem& problem, const Overrides& overrides) const {
  if (overrides.block_size) return *overrides.block_size;
  const Index diagonal = std::min(problem.rows, problem.cols);
  if (diagonal <= 256) return 32;
  return diagonal <= 8192 ? 128 : largest_block;
}

Blocking Tuning::blocking(const Problem& problem, const DeviceProperties& device,
                          const Overrides& overrides) const {
  const PanelKind panel = overrides.panel.value_or(faster_panel(problem, device));
  const Entry& entry = *std::ranges::find_if(table, [&](const Entry& candidate) {
    return candidate.panel == panel && problem.rows >= candidate.min_rows &&
           candidate.precisions.find(problem.precision) != std::string_view::npos;
  });
  Blocking blocking{panel, entry.tiers, entry.leaf};
  if (overrides.block_size) blocking.tiers = {{{0, *overrides.block_size, entry.tiers[0].window}}};
  if (adapt != nullptr) adapt(blocking, problem, device, overrides);

  // Every device gets several panels, and transfers need several to overlap with.
  const Index nb = block_size(problem, overrides);
  const Index quarter =
      std::min(problem.rows, problem.cols) / (Index{4} * problem.devices) / nb * nb;
  if (problem.devices > 1) return blocking.narrowed(std::max(quarter, nb));
  return problem.space == Space::host ? blocking.narrowed(std::max<Index>(quarter, 256)) : blocking;
}

bool Tuning::stays_on_cpu(const Problem& problem, const Overrides& overrides) const {
  if (overrides.block_size) return false;
  return problem.rows * problem.cols <= cpu_order * cpu_order ||
         std::min(problem.rows, problem.cols) <= 8;
}

void adapt_to_column_leaves(Blocking& blocking, const Problem& problem,
                            const DeviceProperties& device, const Overrides& overrides) {
  if (blocking.panel == PanelKind::gpu) {
    // One kernel for a whole small matrix saves launches.
    const bool whole =
        device.keeps_leaves_in_registers && problem.rows <= kSmallOrder && !overrides.block_size;
    blocking.leaf =
        whole ? kSmallOrder : std::min<Index>(blocking.leaf, leaf_width(problem.precision));
  }
  // Devices divide the updates but not the chain of panels, so panels narrow earlier.
  if (problem.devices == 1) return;
  for (auto& tier : blocking.tiers) tier.min_remaining = tier.min_remaining * problem.devices / 2;
}

}  // namespace tephra
