// Descriptions of the build and the machine, on stdout. Both work where magma_init fails.
#pragma once

#include "magma_types.h"

namespace tephra::api {

// The versions and the devices.
void print_environment();

// All that a bug report needs. It tries to start the library, and returns the code of that.
magma_int_t print_machine_report();

}  // namespace tephra::api
