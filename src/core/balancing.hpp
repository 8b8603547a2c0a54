// The similarity that balances a matrix: B(i, j) = A(p, q) 2^(exponents(q) - exponents(p)), where p
// is order(i) and q is order(j). B is upper triangular outside the half-open range in `active`.
#pragma once

#include "core/view.hpp"

namespace tephra {

struct Balancing {
  DeviceView<int> order;
  DeviceView<int> exponents;
  DeviceView<int> active;  // two entries
};

}  // namespace tephra
