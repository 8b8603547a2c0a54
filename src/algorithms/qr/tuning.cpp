#include "algorithms/qr/qr.hpp"

namespace tephra {
namespace {

using Entry = Tuning::Entry;
using enum PanelKind;

// Measured on Hopper, and the best guess elsewhere.
// clang-format off
constexpr std::array kTable{
  //    panel scalars   rows  leaf  {columns remaining, panel width, window}...
  Entry{cpu,  "sdcz",   8192,   32, {{{8192, 512, 256}, {0, 256, 256}}}},
  Entry{cpu,  "sdcz",      0,   16, {{{0, 256, 256}}}},
  Entry{gpu,  "sdcz",  65536,   32, {{{4096, 512, 32}, {0, 128, 32}}}},
  Entry{gpu,  "sdcz",  20480,   32, {{{10240, 1024, 64}, {6144, 512, 256},
                                      {0, 256, 256}}}},
  Entry{gpu,  "sdcz",   1537,   32, {{{16384, 1024, 256}, {6144, 512, 256},
                                      {0, 256, 256}}}},
  Entry{gpu,  "sdcz",      0,   32, {{{1537, 256, 256}, {0, 1536, 1536}}}},
};
// clang-format on

// A panel holds whole blocks of dT.
void adapt(Blocking& blocking, const Problem& problem, const DeviceProperties& device,
           const Overrides& overrides) {
  const Index nb = kQrTuning.block_size(problem, overrides);
  for (auto& tier : blocking.tiers) tier.width = round_up(tier.width, nb);
  adapt_to_column_leaves(blocking, problem, device, overrides);
}

}  // namespace

constexpr Tuning kQrTuning{.table = kTable, .largest_block = 256, .cpu_order = 96, .adapt = adapt};

}  // namespace tephra
