#include "backend/cuda/families.hpp"

namespace tephra::cuda {

void provide_bidiagonal_svd(CudaQueue& /*queue*/) {}

}  // namespace tephra::cuda
