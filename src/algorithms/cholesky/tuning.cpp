#include "algorithms/cholesky/cholesky.hpp"

namespace tephra {
namespace {

using Entry = Tuning::Entry;
using enum PanelKind;

// Measured on Hopper, and the best guess elsewhere.
// clang-format off
constexpr std::array kTable{
  //    panel scalars   rows  leaf  {columns remaining, panel width, window}...
  Entry{cpu,  "sdcz",   8192,  128, {{{16384, 1024}, {4096, 512}, {0, 128}}}},
  Entry{cpu,  "sdcz",      0,   32, {{{4096, 512}, {0, 128}}}},
  Entry{gpu,  "z",         0, 2048, {{{8193, 1024}, {2049, 512}, {0, 2048}}}},
  Entry{gpu,  "s",         0, 4096, {{{12288, 1536}, {3073, 1024}, {0, 3072}}}},
  Entry{gpu,  "dc",    20480, 4096, {{{12288, 2048}, {8193, 1024}, {4097, 512},
                                      {0, 4096}}}},
  Entry{gpu,  "dc",    12288, 4096, {{{10000, 1536}, {4097, 768}, {0, 4096}}}},
  Entry{gpu,  "dc",        0, 4096, {{{8193, 1024}, {4097, 512}, {0, 4096}}}},
};
// clang-format on

}  // namespace

constexpr Tuning kCholeskyTuning{
    .table = kTable, .largest_block = 512, .cpu_order = 128, .adapt = nullptr};

}  // namespace tephra
