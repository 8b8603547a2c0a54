#include "algorithms/lu/lu.hpp"
#include "core/limits.hpp"

namespace tephra {
namespace {

using Entry = Tuning::Entry;
using enum PanelKind;

// Measured on Hopper, and the best guess elsewhere.
// clang-format off
constexpr std::array kTable{
  //    panel scalars   rows  leaf  {columns remaining, panel width, window}...
  Entry{cpu,  "sdcz",  12288,    8, {{{8192, 512, 256}, {0, 256, 256}}}},
  Entry{cpu,  "sdcz",      0,   16, {{{8192, 512, 256}, {0, 256, 256}}}},
  Entry{gpu,  "cz",     8193,   32, {{{8192, 1024, 64}, {4096, 512, 128},
                                      {0, 256, 256}}}},
  Entry{gpu,  "sd",    12288,   32, {{{20480, 2048, 128}, {10240, 1024, 128},
                                      {6144, 512, 256}, {0, 256, 256}}}},
  Entry{gpu,  "sdcz",   1537,   32, {{{6144, 512, 256}, {0, 256, 256}}}},
  Entry{gpu,  "sdcz",      0,   32, {{{1537, 256, 256}, {0, 1536, 1536}}}},
};
// clang-format on

void adapt(Blocking& blocking, const Problem& problem, const DeviceProperties& device,
           const Overrides& overrides) {
  // A leaf this tall takes the whole card, so lookahead gains nothing. It is factored in strips
  // that fit in shared memory, each of which reads those before it, so thin strips call for thin
  // leaves.
  if (blocking.panel == gpu && device.keeps_leaves_in_registers &&
      problem.rows > Index{512} * device.multiprocessors) {
    const Index entry_bytes = problem.precision == 's' ? 4 : problem.precision == 'z' ? 16 : 8;
    const Index third_of_shared = device.architecture == 900 ? 72000 : 18000;
    const bool is_thin = problem.rows * entry_bytes > third_of_shared * device.multiprocessors;
    blocking = {gpu, {{{0, overrides.block_size.value_or(1024), 32}}}, is_thin ? 8 : 32};
  }
  adapt_to_column_leaves(blocking, problem, device, overrides);
}

}  // namespace

constexpr Tuning kLuTuning{.table = kTable, .largest_block = 512, .cpu_order = 96, .adapt = adapt};

}  // namespace tephra
