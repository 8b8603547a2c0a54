#include "backend/host/families.hpp"

namespace tephra::host {

void provide_jacobi(HostQueue& /*queue*/) {}

}  // namespace tephra::host
