#include "backend/cuda/families.hpp"

namespace tephra::cuda {

void provide_jacobi(CudaQueue& /*queue*/) {}

}  // namespace tephra::cuda
