// Printing.
#pragma once

#include <algorithm>
#include <iomanip>
#include <ostream>
#include <sstream>
#include <string>
#include <vector>

#include "magma/arrays.hpp"

namespace magma {

// A matrix row by row in aligned columns, or a vector on one line, in the stream's number format.
template <class Array, class View = detail::ViewOf<const Array>>
void print(std::ostream& out, const Array& array, const Queue& queue = {}) {
  const auto host = to_host(array, queue);
  const Index rows = View::is_vector ? 1 : host.view().rows();
  const Index cols = View::is_vector ? host.view().rows() : host.view().cols();

  std::ostringstream number;
  number.copyfmt(out);
  std::vector<std::string> entries(rows * cols);
  std::vector<std::size_t> widths(cols);
  for (Index k = 0; k < rows * cols; ++k) {
    number.str("");
    number << host.data()[k];
    entries[k] = number.str();
    widths[k / rows] = std::max(widths[k / rows], entries[k].size());
  }

  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < cols; ++j) {
      if (j > 0) out << ' ';
      out << std::setw(static_cast<int>(widths[j])) << entries[i + j * rows];
    }
    out << '\n';
  }
}

}  // namespace magma
