// QR with column pivoting. `jpvt` is as in LAPACK: its entries that are not zero fix columns in
// front, and it takes the permutation, counted from 1. The result is the first column, likewise
// counted, that was not finite; or 0. No matrix is empty.
#pragma once

#include <span>
#include <vector>

#include "runtime/resources.hpp"

namespace tephra {

Index pivoted_qr_depth(const Overrides& overrides);

// Turns the marks into the permutation that brings the fixed columns forward, which is all that a
// matrix without rows needs. Returns the column with which each of the first is swapped in turn.
std::vector<int> order_fixed_columns(std::span<int> jpvt);

template <Scalar T>
Index geqp3(const Resources& resources, DeviceView<T> a, std::span<int> jpvt, DeviceView<T> tau);

template <Scalar T>
Index geqp3(const Resources& resources, HostView<T> a, std::span<int> jpvt, HostView<T> tau);

}  // namespace tephra
