#include "backend/host/families.hpp"

namespace tephra::host {

void provide_nonsymmetric(HostQueue& /*queue*/) {}

}  // namespace tephra::host
