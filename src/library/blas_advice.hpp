// Notices an OpenBLAS that leaves the CPU's vector units idle, as it does on a CPU newer than
// itself.
#pragma once

#include <optional>
#include <string>

#include "lapack/lapack.hpp"

namespace tephra::api {

// The cause and the remedy. Only x86-64 is examined.
std::optional<std::string> generic_kernels_warning(const BlasDescription& blas);

}  // namespace tephra::api
