// LU in single precision, whose trailing updates round their operands to half precision.
#pragma once

#include "schedule/factorization.hpp"

namespace tephra {

// For an equilibrated square matrix on one device. It stops at a panel with a zero pivot. If U
// grows beyond the range of half precision, the factors are not finite.
std::unique_ptr<Factorization<float>> make_half_lu(DeviceGroup& group, const Plan& plan,
                                                   HostView<int> pivots);

}  // namespace tephra
