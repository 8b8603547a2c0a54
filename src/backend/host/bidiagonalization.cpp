#include "backend/host/families.hpp"

namespace tephra::host {

void provide_bidiagonalization(HostQueue& /*queue*/) {}

}  // namespace tephra::host
