// A matrix that is dealt out to devices, addressed by the rows and columns of the whole.
#pragma once

#include "core/cyclic.hpp"
#include "core/limits.hpp"
#include "core/options.hpp"

namespace tephra {

// A general matrix is dealt by columns and a lower triangle by rows. An upper triangle is
// addressed as the lower one that is its transpose.
struct Layout {
  Part form = Part::all;
  Index rows = 0;
  Index cols = 0;
  Cyclic cyclic{};

  Index diagonal() const { return std::min(rows, cols); }
  bool deals_columns() const { return form == Part::all; }

  Range local_rows(int device, Range range) const {
    return deals_columns() ? range : cyclic.local(device, range);
  }
  Range local_cols(int device, Range range) const {
    return deals_columns() ? cyclic.local(device, range) : range;
  }

  // Rows and columns as they are stored.
  template <class Extent>
  std::pair<Extent, Extent> oriented(Extent down, Extent across) const {
    return form == Part::upper ? std::pair(across, down) : std::pair(down, across);
  }

  // The size of all that a device holds, as it is stored.
  std::pair<Index, Index> stored_size(int device) const {
    return oriented(local_rows(device, {0, rows}).end, local_cols(device, {0, cols}).end);
  }

  // Calls visit(rows, cols) for each rectangle of a block that is one piece on the device.
  template <class Visit>
  void for_each_piece(int device, Range down, Range across, Visit&& visit) const {
    if (down.empty() || across.empty()) return;
    cyclic.for_each_run(deals_columns() ? across : down, [&](int owner, Range run) {
      if (owner == device) visit(deals_columns() ? down : run, deals_columns() ? run : across);
    });
  }

  // The same with visit(rows, cols, part), leaving out what lies outside the form.
  template <class Visit>
  void for_each_part(int device, Range down, Range across, Visit&& visit) const {
    for_each_piece(device, down, across, [&](Range i, Range j) {
      if (form == Part::all) return visit(i, j, form);
      const Range left{j.begin, std::min(i.begin, j.end)};
      const Range square = i.common(j);
      if (!square.empty()) visit(square, square, form);
      if (!square.empty() && square.end < i.end) visit(Range{square.end, i.end}, square, Part::all);
      if (!left.empty()) visit(i, left, Part::all);
    });
  }
};

// What one device holds of a matrix, from some row and column on.
template <class T, Space S = Space::device>
struct LocalPart {
  View<T, S> stored;
  Layout layout;
  int device = 0;
  Index first_row = 0;
  Index first_col = 0;

  Range stored_rows(Range rows) const {
    return layout.local_rows(device, rows)
        .relative_to(layout.local_rows(device, {0, first_row}).end);
  }
  Range stored_cols(Range cols) const {
    return layout.local_cols(device, cols)
        .relative_to(layout.local_cols(device, {0, first_col}).end);
  }

  // The device's part of a block.
  View<T, S> block(Range rows, Range cols) const {
    const auto [down, across] = layout.oriented(stored_rows(rows), stored_cols(cols));
    return stored.block(down, across);
  }
};

// All of a matrix in one place, from the diagonal entry `first` on.
template <class T, Space S>
LocalPart<T, S> undivided(View<T, S> stored, Layout layout, Index first = 0) {
  layout.cyclic = {};
  return {stored, layout, 0, first, first};
}

// Right-hand sides, in the same kind of memory as their matrix.
template <Scalar T>
struct Rhs {
  DeviceView<T> device{};
  HostView<T> host{};

  Index rows() const { return std::max(device.rows(), host.rows()); }
  Index cols() const { return std::max(device.cols(), host.cols()); }

  Rhs rows(Range range) const {
    return host.empty() ? Rhs{.device = device.rows(range)} : Rhs{.host = host.rows(range)};
  }
};

// A caller's matrix: in parts on the devices, or else on the host.
template <class T>
struct Operand {
  Layout layout;
  PerDevice<DeviceView<T>> parts{};
  HostView<T> host{};

  bool on_host() const { return host.data() != nullptr; }
};

}  // namespace tephra
