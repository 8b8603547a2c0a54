#include "backend/cuda/families.hpp"

namespace tephra::cuda {

void provide_varying_batches(CudaQueue& /*queue*/) {}

}  // namespace tephra::cuda
