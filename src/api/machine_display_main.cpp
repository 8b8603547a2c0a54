// The program magma_machine_display.
#include <cstdio>
#include <string_view>

#include "magma_auxiliary.h"

int main(int argc, char** argv) {
  if (argc == 1) return magma_machine_display() == MAGMA_SUCCESS ? 0 : 1;

  const std::string_view option = argv[1];
  const bool wants_help = option == "--help" || option == "-h";
  if (!wants_help) std::fprintf(stderr, "magma_machine_display: unknown argument %s\n", argv[1]);
  std::fputs(
      "Usage: magma_machine_display\n"
      "Prints how the library was built, what it has loaded, and the devices that it would use.\n"
      "Exits with 1, after giving the cause, if magma_init fails on this machine.\n",
      wants_help ? stdout : stderr);
  return wants_help ? 0 : 2;
}
