#include "backend/host/families.hpp"

namespace tephra::host {

void provide_bidiagonal_svd(HostQueue& /*queue*/) {}

}  // namespace tephra::host
