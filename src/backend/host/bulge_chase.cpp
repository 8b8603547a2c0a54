#include "backend/host/families.hpp"

namespace tephra::host {

void provide_bulge_chase(HostQueue& /*queue*/) {}

}  // namespace tephra::host
