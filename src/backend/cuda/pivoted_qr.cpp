#include "backend/cuda/families.hpp"

namespace tephra::cuda {

void provide_pivoted_qr(CudaQueue& /*queue*/) {}

}  // namespace tephra::cuda
