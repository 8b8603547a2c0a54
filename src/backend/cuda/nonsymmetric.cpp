#include "backend/cuda/families.hpp"

namespace tephra::cuda {

void provide_nonsymmetric(CudaQueue& /*queue*/) {}

}  // namespace tephra::cuda
