#include "backend/host/families.hpp"

namespace tephra::host {

void provide_pivoted_qr(HostQueue& /*queue*/) {}

}  // namespace tephra::host
