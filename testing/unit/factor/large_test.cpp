// Sizes at which the tuning table's wide panels and the GPU's largest tiles come into play.
#include "unit/factor/harness.hpp"
#include "unit/support/test_device.hpp"

namespace tephra::factor_test {
namespace {

class Large : public FactorTest {
 protected:
  void SetUp() override {
    if (test::test_device().properties().backend != Backend::cuda) GTEST_SKIP() << "needs a GPU";
  }
};

// The order leaves a ragged last tile. Aligned and unaligned operands take different kernels.
TEST_P(Large, PassesWithAnEvenAndAnOddLeadingDimension) {
  constexpr Index order = 6501;
  check_generated(GetParam(), order, order, {.padding = 1});
  check_generated(GetParam(), order, order, {.padding = 0, .offset = 1});
}

INSTANTIATE_TEST_SUITE_P(, Large,
                         ::testing::Values(Variant{'d', getrf_gpu, "gpu"},
                                           Variant{'d', geqrf2_gpu, "gpu"},
                                           Variant{'d', potrf_lower, "gpu"},
                                           Variant{'d', potrf_upper, "gpu"}),
                         name_of);

}  // namespace
}  // namespace tephra::factor_test
