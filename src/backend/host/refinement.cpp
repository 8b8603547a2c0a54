#include "backend/host/families.hpp"

namespace tephra::host {

void provide_refinement(HostQueue& /*queue*/) {}

}  // namespace tephra::host
