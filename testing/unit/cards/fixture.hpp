// What the tests on the mock share. Its kernels compute nothing, so the matrices are zeros.
#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "mock/machine.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::test {

inline constexpr mock::Card kHopper{};
inline constexpr mock::Card kBusyHopper{.is_busy = true};
inline constexpr mock::Card kTuring{
    .architecture = 75, .multiprocessors = 40, .shared_bytes = 64 << 10};

// Fails a test in which the library breaks one of CUDA's rules.
class OnMock : public testing::Test {
 protected:
  void TearDown() override { EXPECT_EQ(mock::violations(), std::vector<std::string>{}); }

  Setting devices_{"MAGMA_DEVICES", "cuda"};
};

using Zeros = std::unique_ptr<double, decltype(&magma_free)>;

inline Zeros device_zeros(std::size_t rows, std::size_t cols) {
  double* data = nullptr;
  EXPECT_EQ(magma_dmalloc(&data, rows * cols), MAGMA_SUCCESS);
  return {data, magma_free};
}

inline magma_int_t lu_on_device(magma_int_t m, magma_int_t n) {
  std::vector<magma_int_t> pivots(n);
  magma_int_t info = 0;
  return magma_dgetrf_gpu(m, n, device_zeros(m, n).get(), m, pivots.data(), &info);
}

// The matrix is large enough for the threads that feed the copies.
inline magma_int_t lu_of_host_matrix() {
  constexpr magma_int_t n = 1100;
  std::vector<double> a(std::size_t{n} * n);
  std::vector<magma_int_t> pivots(n);
  magma_int_t info = 0;
  return magma_dgetrf(n, n, a.data(), n, pivots.data(), &info);
}

inline void expect_all_to_factor(magma_int_t m, magma_int_t n) {
  const Zeros a = device_zeros(m, n);
  std::vector<double> tau(n);
  magma_int_t info = 0;
  EXPECT_EQ(lu_on_device(m, n), 0);
  EXPECT_EQ(magma_dgeqrf2_gpu(m, n, a.get(), m, tau.data(), &info), 0);
  EXPECT_EQ(magma_dpotrf_gpu(MagmaLower, n, a.get(), m, &info), 0);
}

// The cards that have launched since the last look at the launches.
inline std::vector<int> cards_that_launched() {
  std::vector<int> cards;
  for (const mock::LaunchRecord& launch : mock::take_launches()) cards.push_back(launch.card);
  std::ranges::sort(cards);
  cards.erase(std::unique(cards.begin(), cards.end()), cards.end());
  return cards;
}

}  // namespace tephra::test
