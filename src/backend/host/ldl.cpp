#include "backend/host/families.hpp"

namespace tephra::host {

void provide_ldl(HostQueue& /*queue*/) {}

}  // namespace tephra::host
