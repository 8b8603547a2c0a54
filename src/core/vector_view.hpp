// Non-owning vectors with any stride, as BLAS takes them.
#pragma once

#include "core/view.hpp"

namespace tephra {

// `data` is the lowest address, so with a negative stride it holds the last entry.
template <class T>
struct VectorView {
  T* data = nullptr;
  Index size = 0;
  Index stride = 1;

  // The same entries, in the order of their addresses.
  constexpr VectorView ascending() const { return {data, size, stride < 0 ? -stride : stride}; }

  // The memory that it occupies, as a column or a row.
  constexpr DeviceView<T> footprint() const {
    const Index step = ascending().stride;
    if (step > 1) return {data, 1, size, step};
    return {data, step == 0 ? std::min<Index>(size, 1) : size};
  }
};

}  // namespace tephra
