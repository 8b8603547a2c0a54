#include "backend/cuda/families.hpp"

namespace tephra::cuda {

void provide_bulge_chase(CudaQueue& /*queue*/) {}

}  // namespace tephra::cuda
