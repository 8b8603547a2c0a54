// Works through the public interface, as a user's program does.
#include "machine_check.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <memory>
#include <random>
#include <vector>

#include "backend/cuda/cuda_backend.hpp"
#include "library/page.hpp"
#include "magma_v2.h"
#include "runtime/settings.hpp"

namespace tephra::api {
namespace {

using Entries = std::vector<double>;

constexpr magma_int_t kOrder = 1001;  // many leaves, the last of them ragged
constexpr std::size_t kSize = kOrder;
constexpr double kRatioLimit = 30;

struct Finding {
  Verdict verdict;
  std::string statement;
  std::string remedy;
};

// Held errors include those of the routines that return nothing.
template <class Calls>
void require(Calls&& calls) {
  magma_hold_errors();
  calls();
  if (magma_release_errors() != MAGMA_SUCCESS) throw std::runtime_error(magma_last_error());
}

auto upload(const Entries& entries) {
  double* data = nullptr;
  require([&] { magma_dmalloc(&data, entries.size()); });
  std::unique_ptr<double, decltype(&magma_free)> array(data, magma_free);
  const auto count = static_cast<magma_int_t>(entries.size());
  require([&] { magma_dsetvector(count, entries.data(), 1, data, 1, nullptr); });
  return array;
}

double sum_of_magnitudes(const double* entries) {
  double sum = 0;
  for (std::size_t i = 0; i < kSize; ++i) sum += std::abs(entries[i]);
  return sum;
}

// |A (x - solution)| / (n |A| |x| eps), in plain loops so that it relies on no BLAS.
double residual_ratio(const Entries& a, const Entries& x, const Entries& solution) {
  Entries residual(kSize);
  double norm = 0;
  for (std::size_t j = 0; j < kSize; ++j) {
    const double* column = &a[j * kSize];
    for (std::size_t i = 0; i < kSize; ++i) residual[i] += column[i] * (x[j] - solution[j]);
    norm = std::max(norm, sum_of_magnitudes(column));
  }
  const double eps = std::numeric_limits<double>::epsilon() / 2;
  return sum_of_magnitudes(residual.data()) / (kOrder * norm * sum_of_magnitudes(x.data()) * eps);
}

// The vendor's BLAS forms b = Ax, and our own kernels factor A and solve for x again.
double solve_on_current_device() {
  std::mt19937 engine(1);  // NOLINT(bugprone-random-generator-seed): a check must be repeatable
  const auto random_entries = [&](std::size_t count) {
    Entries entries(count);
    std::ranges::generate(entries, [&] { return std::uniform_real_distribution(-1., 1.)(engine); });
    return entries;
  };
  const Entries a = random_entries(kSize * kSize);
  const Entries x = random_entries(kSize);
  Entries solution(kSize);
  const auto da = upload(a);
  const auto dx = upload(x);
  const auto db = upload(solution);
  std::vector<magma_int_t> pivots(kSize);
  magma_int_t info = 0;
  require([&] {
    magma_dgemm(MagmaNoTrans, MagmaNoTrans, kOrder, 1, kOrder, 1, da.get(), kOrder, dx.get(),
                kOrder, 0, db.get(), kOrder, nullptr);
  });
  require([&] {
    magma_dgesv_gpu(kOrder, 1, da.get(), kOrder, pivots.data(), db.get(), kOrder, &info);
  });
  require([&] { magma_dgetvector(kOrder, db.get(), 1, solution.data(), 1, nullptr); });
  return info == 0 ? residual_ratio(a, x, solution) : std::numeric_limits<double>::infinity();
}

std::string remedy_for_wrong_result() {
  return concat(magma_getdevice_arch() == 0
                    ? "try another OPENBLAS_CORETYPE or another OpenBLAS"
                    : "try MAGMA_KERNELS=portable, and look for memory errors in nvidia-smi -q",
                "; report this output as a bug, and trust no result until the check passes");
}

Finding check_device(const Page& page, magma_device_t device) {
  const std::string name = concat("device ", device);
  try {
    require([&] { magma_setdevice(device); });
    const double ratio = solve_on_current_device();
    const bool right = ratio < kRatioLimit;
    page.line("Check", name, ": LU solve of order ", kOrder, ", residual ", ratio, " (limit ",
              kRatioLimit, "): ", right ? "ok" : "wrong");
    if (right) return {Verdict::sound, "", ""};
    return {Verdict::wrong_result, "WRONG RESULT on " + name, remedy_for_wrong_result()};
  } catch (const std::runtime_error& error) {
    page.line("Check", name, ": ", error.what());
    return {Verdict::unusable, concat("UNUSABLE: ", name, " cannot run a factorization"),
            concat("act on \"", error.what(), "\", or choose other devices with MAGMA_DEVICES")};
  }
}

Finding check_devices(const Page& page) {
  std::vector<magma_device_t> devices(1024);
  magma_int_t count = 0;
  magma_getdevices(devices.data(), static_cast<magma_int_t>(devices.size()), &count);
  devices.resize(count);

  Finding worst{Verdict::sound, "", ""};
  for (const magma_device_t device : devices) {
    Finding finding = check_device(page, device);
    if (finding.verdict > worst.verdict) worst = std::move(finding);
  }
  if (worst.verdict != Verdict::sound) return worst;
  if (magma_getdevice_arch() != 0) {
    return {Verdict::sound, "OK: the result is right on every selected GPU", "none is needed"};
  }
  if (read_settings().devices.backend == Backend::host) {
    return {Verdict::sound, "OK on the host back end, as MAGMA_DEVICES asks; no GPU was checked",
            "none is needed; unset MAGMA_DEVICES to check the GPUs"};
  }
  return {Verdict::no_gpu, "NO GPU: the library falls back to the host, where the result is right",
          cuda::survey().reason};
}

Finding examine(const Page& page) {
  try {
    require(magma_init);
  } catch (const std::runtime_error& error) {
    return {Verdict::unusable, "UNUSABLE: the library does not start", error.what()};
  }
  Finding finding = check_devices(page);
  try {
    require(magma_num_gpus);  // the one setting that magma_init does not read
  } catch (const std::runtime_error& error) {
    if (finding.verdict != Verdict::wrong_result) {
      finding = {Verdict::unusable, "UNUSABLE: no host matrix can be factored", error.what()};
    }
  }
  magma_finalize();
  return finding;
}

}  // namespace

Verdict check_machine() {
  const Page page("");
  const Finding finding = examine(page);
  page.line("Verdict", finding.statement);
  page.line("Remedy", finding.remedy);
  return finding.verdict;
}

}  // namespace tephra::api
