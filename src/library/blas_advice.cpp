#include "library/blas_advice.hpp"

#include <strings.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "core/error.hpp"

namespace tephra::api {
namespace {

struct VectorUnit {
  const char* name;
  const char* kernel;  // OpenBLAS's
};

std::optional<VectorUnit> widest_vector_unit() {
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw")) {
    return VectorUnit{"AVX-512", "SkylakeX"};
  }
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma")) {
    return VectorUnit{"AVX2", "Haswell"};
  }
  if (__builtin_cpu_supports("avx")) return VectorUnit{"AVX", "Sandybridge"};
#endif
  return std::nullopt;
}

// The old kernels are listed, so that one that a later OpenBLAS adds raises no false alarm.
bool predates_avx(const std::string& kernel) {
  constexpr std::array kOld = {"Generic",    "Unknown", "Katmai",  "Prescott",    "Core2",
                               "Penryn",     "Atom",    "Nehalem", "Opteron",     "Barcelona",
                               "Dunnington", "Bobcat",  "Nano",    "Opteron_SSE3"};
  return std::ranges::any_of(kOld,
                             [&](const char* old) { return strcasecmp(old, kernel.c_str()) == 0; });
}

std::string remedy(const BlasDescription& blas, const VectorUnit& unit) {
  if (blas.configuration.find("DYNAMIC_ARCH") == std::string::npos) {
    return "install an OpenBLAS that was built for this CPU or with DYNAMIC_ARCH=1";
  }
  const bool forced = std::getenv("OPENBLAS_CORETYPE") != nullptr;
  return concat("set OPENBLAS_CORETYPE=", unit.kernel,
                forced ? ", or unset it" : ", or install a newer OpenBLAS");
}

}  // namespace

std::optional<std::string> generic_kernels_warning(const BlasDescription& blas) {
  const std::optional<VectorUnit> unit = widest_vector_unit();
  if (!unit || !predates_avx(blas.kernel)) return std::nullopt;
  return concat("OpenBLAS runs generic kernels (", blas.kernel, ") on a CPU that has ", unit->name,
                ", which slows all work on the CPU; ", remedy(blas, *unit));
}

}  // namespace tephra::api
