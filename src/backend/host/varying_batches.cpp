#include "backend/host/families.hpp"

namespace tephra::host {

void provide_varying_batches(HostQueue& /*queue*/) {}

}  // namespace tephra::host
