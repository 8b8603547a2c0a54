#include "backend/cuda/families.hpp"

namespace tephra::cuda {

void provide_bidiagonalization(CudaQueue& /*queue*/) {}

}  // namespace tephra::cuda
