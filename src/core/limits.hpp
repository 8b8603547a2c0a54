// Sizes that kernels, their host twins and the algorithms agree on. A family keeps its own in a
// header beside this one, since the CUDA kernels see no other layer.
#pragma once

#include <array>

#include "core/scalar.hpp"

namespace tephra {

inline constexpr int kMaxDevices = 8;

template <class Each>
using PerDevice = std::array<Each, kMaxDevices>;

// The widest leaf: what a thread can keep of a row in registers.
constexpr int leaf_width(char precision) { return precision == 'z' ? 16 : 32; }

// A leaf with no more rows than this may be as wide as it is tall.
inline constexpr int kSmallOrder = 64;

// The most swaps that one permutation holds.
inline constexpr Index kMaxSwaps = 2048;

}  // namespace tephra
