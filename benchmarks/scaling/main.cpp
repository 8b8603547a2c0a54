// Shows how several devices share one problem, and predicts what separate cards would gain.
#include <magma_v2.h>

#include <cstdio>

#include "scaling/files.hpp"
#include "scaling/print.hpp"

namespace tephra::bench {
namespace {

void run(const Options& options) {
  const std::vector<std::string> devices = describe_devices(options.devices);
  print_devices(devices);
  std::vector<Study> studies;
  for (const std::string& routine : options.routines) {
    studies.push_back(study_scaling(routine, static_cast<int>(devices.size()), options));
    print_measured(studies.back());
    if (options.model) print_model(studies.back(), *options.model);
    std::fflush(stdout);
  }
  write_files(devices, studies, options);
}

}  // namespace
}  // namespace tephra::bench

int main(int argc, char** argv) {
  int status = 1;
  try {
    const auto parsed = tephra::bench::parse_options(argc, argv);
    if (const int* early = std::get_if<int>(&parsed)) return *early;
    if (magma_init() != MAGMA_SUCCESS) return 1;
    tephra::bench::run(std::get<tephra::bench::Options>(parsed));
    status = 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "benchmark_scaling: %s\n", error.what());
  }
  magma_finalize();
  return status;
}
