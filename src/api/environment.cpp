// Entry points that describe the build and the machine.
#include <cstdio>

#include "library/boundary.hpp"
#include "library/machine_report.hpp"
#include "magma_auxiliary.h"

using namespace tephra::api;

extern "C" {

void magma_print_environment() {
  guarded(__func__, print_environment);
  std::fflush(stdout);
}

magma_int_t magma_machine_display() {
  const magma_int_t code = guarded(__func__, print_machine_report);
  std::fflush(stdout);
  return code;
}

}  // extern "C"
