// The program magma_machine_display. CLI11 would be a dependency of every build of the library.
#include <cstdio>
#include <string_view>

#include "machine_check.hpp"
#include "magma_auxiliary.h"

namespace {

constexpr const char* kUsage =
    "Usage: magma_machine_display [--check]\n"
    "Prints how the library was built, what it has loaded, and the devices that it would use.\n"
    "Exits with 1, after giving the cause, if magma_init fails on this machine.\n"
    "\n"
    "  --check  Also factors a matrix on each device, and ends with a verdict and a remedy.\n"
    "           Exit status: 0 all is well, 1 the library or a device is unusable,\n"
    "           3 a result is wrong, 4 there is no GPU and the library falls back to the host.\n";

}  // namespace

int main(int argc, char** argv) {
  bool check = false;
  for (int at = 1; at < argc; ++at) {
    const std::string_view option = argv[at];
    if (option == "--help" || option == "-h") {
      std::fputs(kUsage, stdout);
      return 0;
    }
    if (option != "--check") {
      std::fprintf(stderr, "magma_machine_display: unknown argument %s\n%s", argv[at], kUsage);
      return 2;
    }
    check = true;
  }
  const bool starts = magma_machine_display() == MAGMA_SUCCESS;
  if (check) return static_cast<int>(tephra::api::check_machine());
  return starts ? 0 : 1;
}
