#include "backend/cuda/families.hpp"

namespace tephra::cuda {

void provide_refinement(CudaQueue& /*queue*/) {}

}  // namespace tephra::cuda
