#include "backend/cuda/families.hpp"

namespace tephra::cuda {

void provide_ldl(CudaQueue& /*queue*/) {}

}  // namespace tephra::cuda
