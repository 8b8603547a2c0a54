// Offsets past 2^31 entries. A small matrix with a huge leading dimension reaches them cheaply.
#include <cstdlib>

#include "support/routines.hpp"
#include "unit/factor/harness.hpp"
#include "unit/support/test_device.hpp"

namespace tephra::factor_test {
namespace {

using Calls = support::Magma<float>;

// Offsets pass 2^31 at column 512 and 2^32 at column 1024.
constexpr Index leading_dimension = (Index{1} << 22) + 1;
constexpr Index order = 1100;

class HugeOffsets : public ::testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const DeviceProperties& device = test::test_device().properties();
    if (device.backend != Backend::cuda || device.memory_bytes < 40'000'000'000) {
      GTEST_SKIP() << "needs a GPU with 40 GB";
    }
    setenv("MAGMA_PANEL", GetParam(), 1);
    unsetenv("MAGMA_NB");
    open_library(Devices::as_set);
  }

  // Returns the factors of A. Only the matrix's own entries are ever touched.
  template <class Call>
  static Matrix<float> factors_of(HostView<const float> a, Call call) {
    const support::DeviceMatrix<float> storage(leading_dimension, order);
    const DeviceView<float> on_device = storage.top(order);
    Calls::upload(a, on_device);
    EXPECT_EQ(call(on_device), 0);
    Matrix<float> factors(order, order);
    Calls::download(on_device, factors);
    return factors;
  }
};
INSTANTIATE_TEST_SUITE_P(, HugeOffsets, ::testing::Values("cpu", "gpu"),
                         [](const auto& panel) { return std::string(panel.param) + "_panel"; });

TEST_P(HugeOffsets, Lu) {
  const auto a = support::generate<float>({}, order, order);
  std::vector<int> pivots(order);
  const auto factors = factors_of(a, [&](DeviceView<float> on_device) {
    return Calls::getrf(support::LuForm::gpu, on_device, pivots);
  });
  EXPECT_LT(support::lu_ratio<float>(a, factors, pivots), support::ratio_limit);
}

TEST_P(HugeOffsets, Qr) {
  const auto a = support::generate<float>({}, order, order);
  std::vector<float> tau(order);
  const auto factors = factors_of(a, [&](DeviceView<float> on_device) {
    return Calls::geqrf(support::QrForm::lapack, on_device, tau, {});
  });
  EXPECT_LT(support::qr_ratios<float>(a, factors, tau).worst(), support::ratio_limit);
}

TEST_P(HugeOffsets, Cholesky) {
  const auto a = support::generate<float>({.positive_definite = true}, order, order);
  for (const Uplo uplo : {Uplo::lower, Uplo::upper}) {
    const auto factors = factors_of(a, [&](DeviceView<float> on_device) {
      return Calls::potrf(support::CholeskyForm::gpu, uplo, on_device);
    });
    EXPECT_LT(support::cholesky_ratio<float>(uplo, a, factors), support::ratio_limit)
        << "uplo " << static_cast<char>(uplo);
  }
}

}  // namespace
}  // namespace tephra::factor_test
