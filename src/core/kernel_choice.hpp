// What MAGMA_KERNELS asks of a GPU.
#pragma once

#include <array>

namespace tephra {

enum class KernelChoice {
  automatic,  // all that the card supports, each where it is fastest
  plain,      // the same, without single-precision products that are split into halves
  split,      // those products at every size, for tests
  portable,   // only the launches and the shared memory of sm_75
};

inline constexpr std::array kKernelChoiceNames{"auto", "plain", "split", "portable"};

}  // namespace tephra
