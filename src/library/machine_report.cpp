#include "library/machine_report.hpp"

#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <filesystem>
#include <string_view>

#include "core/error.hpp"
#include "lapack/lapack.hpp"
#include "library/blas_advice.hpp"
#include "library/boundary.hpp"
#include "library/library.hpp"
#include "library/page.hpp"
#include "magma_auxiliary.h"

namespace tephra::api {
namespace {

std::string cuda_version_text(int version) {
  return version == 0 ? "none" : concat(version / 1000, ".", version % 1000 / 10);
}

std::string describe(const DeviceProperties& device) {
  const std::string memory = concat(device.memory_bytes >> 20, " MiB");
  if (device.backend == Backend::host) {
    return concat("host, ", device.name, ", ", device.multiprocessors, " threads, ", memory);
  }
  return concat("cuda:", device.ordinal, ", ", device.name, ", sm_", device.architecture / 10, ", ",
                device.multiprocessors, " multiprocessors, ", memory);
}

void show_versions(const Page& page, const cuda::Survey& survey) {
  page.line("Tephra", TEPHRA_VERSION ", with the interface of MAGMA ", MAGMA_VERSION_MAJOR, ".",
            MAGMA_VERSION_MINOR, ".", MAGMA_VERSION_MICRO, " and ", 8 * sizeof(magma_int_t),
            "-bit magma_int_t");
  const BlasDescription blas = describe_blas();
  page.line("BLAS", blas.configuration, "; kernel ", blas.kernel, ", ", blas.threads, " threads");
  if (survey.runtime_version != 0) {
    page.line("CUDA", "runtime ", cuda_version_text(survey.runtime_version), ", driver ",
              cuda_version_text(survey.driver_version), ", cuBLAS ", survey.blas_version / 10000,
              ".", survey.blas_version / 100 % 100, ".", survey.blas_version % 100,
              "; built for " TEPHRA_GPU_TARGET);
  }
  if (survey.outcome != cuda::Survey::Outcome::found) page.line("No GPU", survey.reason);
}

void show_devices(const Page& page, const Library& library) {
  for (const auto& device : library.devices()) {
    page.line(concat("Device ", device->index()).c_str(), describe(device->properties()));
  }
}

// Starts every card, whatever MAGMA_DEVICES says, since that is how a card shows itself unusable.
void show_cards(const Page& page, const cuda::Survey& survey) {
  for (const DeviceProperties& card : survey.cards) {
    page.line("GPU", describe(card));
    try {
      cuda::open_device(0, card, KernelChoice::automatic)->start();
    } catch (const Error& error) {
      page.line("Unusable", error.what());
    }
  }
}

bool is_numerical_library(std::string_view path) {
  constexpr std::array stems = {"libmagma",  "libcuda", "libcublas", "libopenblas",
                                "liblapack", "libblas", "libmkl",    "libflexiblas"};
  const std::string_view file = path.substr(path.rfind('/') + 1);
  return std::any_of(stems.begin(), stems.end(),
                     [&](const char* stem) { return file.starts_with(stem); });
}

void show_libraries(const Page& page) {
  std::vector<std::string> paths;
  const auto collect = [](dl_phdr_info* library, std::size_t /*size*/, void* list) {
    if (is_numerical_library(library->dlpi_name)) {
      static_cast<std::vector<std::string>*>(list)->emplace_back(library->dlpi_name);
    }
    return 0;
  };
  dl_iterate_phdr(collect, &paths);
  for (const std::string& path : paths) {
    // The name behind the links holds the version, and shows which alternative was chosen.
    std::error_code failure;
    const std::string target = std::filesystem::canonical(path, failure).string();
    page.line("Library", failure ? path : target);
  }
}

void show_settings(const Page& page) {
  constexpr std::array prefixes = {"MAGMA_",           "CUDA_VISIBLE_DEVICES=", "OPENBLAS_",
                                   "OMP_NUM_THREADS=", "LD_LIBRARY_PATH=",      "LD_PRELOAD="};
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    for (const char* prefix : prefixes) {
      if (std::string_view(*entry).starts_with(prefix)) page.line("Setting", *entry);
    }
  }
}

magma_int_t show_start_up(const Page& page) {
  std::fflush(stdout);  // starting may write to stderr
  try {
    Library::open();
  } catch (const std::exception& failure) {
    page.line("Failed", "magma_init gives ", code_of(failure), ": ", failure.what());
    return code_of(failure);
  }
  const magma_int_t code =
      guarded("magma_machine_display", [&] { show_devices(page, Library::get()); });
  Library::close();
  return code;
}

}  // namespace

void print_environment() {
  const Page page("% ");
  const cuda::Survey survey = cuda::survey();
  show_versions(page, survey);
  if (const Library* library = Library::find()) return show_devices(page, *library);
  for (const DeviceProperties& card : survey.cards) page.line("GPU", describe(card));
}

magma_int_t print_machine_report() {
  const Page page("");
  const cuda::Survey survey = cuda::survey();
  show_versions(page, survey);
  page.line("Build", TEPHRA_BUILD);
  show_libraries(page);
  show_settings(page);
  if (const auto advice = generic_kernels_warning(describe_blas())) page.line("Warning", *advice);
  show_cards(page, survey);
  return show_start_up(page);
}

}  // namespace tephra::api
