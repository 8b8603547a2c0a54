// The kernels of refinement whose errors the iteration would hide: a wrong norm only moves the
// point at which it stops, and wrong rounding only costs steps.
#include "kernels/refinement.hpp"
#include "unit/conformance/operand.hpp"

namespace tephra::test {
namespace {

template <Scalar T>
class RefinementKernel : public KernelTest<T> {};

using DoubleScalars = testing::Types<double, std::complex<double>>;
TYPED_TEST_SUITE(RefinementKernel, DoubleScalars, PrecisionLetter);

TYPED_TEST(RefinementKernel, MeasuresRows) {
  for (const auto& [form, op] :
       {std::pair(Part::all, Op::none), std::pair(Part::all, Op::adjoint),
        std::pair(Part::lower, Op::none), std::pair(Part::upper, Op::none)}) {
    for (const Index n : {1, 33, 290}) {
      SCOPED_TRACE(this->next_case(static_cast<char>(form), static_cast<char>(op), ", order ", n));
      const Dense a = this->random_.matrix(n, n);
      Dense m = apply(op, a);
      if (form != Part::all) m = overlay(form, a, apply(Op::adjoint, a));
      Dense weights(n, 1);
      Dense sums(n, 1);
      Dense scales(n, 1);
      for (Index j = 0; j < n; ++j) weights(j) = 1 << j % 5;
      for (Index i = 0; i < n; ++i) {
        if (form != Part::all) m(i, i) = m(i, i).real();
        double largest = 0;
        for (Index j = 0; j < n; ++j) {
          sums(i) += std::abs(m(i, j) * weights(j)) / 4;
          largest = std::max(largest, std::abs(m(i, j) * weights(j)));
        }
        scales(i) = normalizing_scale(form == Part::all ? largest : std::sqrt(std::abs(m(i, i))));
      }
      const auto stored = this->input(overlay(form, a, Dense(n, n, kPoison)));
      const auto given = this->template input<double>(weights);
      const auto found_sums = this->template output<double>(Dense(n, 1));
      const auto found_scales = this->template output<double>(Dense(n, 1));
      RefinementKernels<TypeParam>::on(kernel_queue())
          .measure_rows(form, op, stored, 0.25, given, found_sums, found_scales);
      EXPECT_TRUE(agree(found_sums.download(), sums, 1e-10));
      EXPECT_TRUE(agree(found_scales.download(), scales));
    }
  }
}

using HalfKernel = KernelTest<float>;

TEST_F(HalfKernel, RoundsToNearestEven) {
  const double infinity = std::numeric_limits<double>::infinity();
  const std::vector<std::pair<double, double>> cases{
      {0, 0},         {1024.5, 1024},      {-1025.5, -1026},   {2047.75, 2048},
      {65519, 65504}, {65520, infinity},   {-1e30, -infinity}, {0x3p-25, 0x1p-23},
      {0x1p-25, 0},   {0x7ffp-25, 0x1p-14}};
  const Index n = std::ssize(cases);
  Dense values(n, 1);
  for (Index i = 0; i < n; ++i) values(i) = cases[i].first / 4;
  const auto a = input(values);
  const auto b = input(Dense(1, 1, 1));
  const auto c = output(Dense(n, 1));
  const DeviceBuffer<Half> rounded_a(test_device(), n);
  const DeviceBuffer<Half> rounded_b(test_device(), 1);
  HalfKernels& halves = HalfKernels::on(kernel_queue());
  halves.to_half(4, a, rounded_a.view());
  halves.to_half(1, b, rounded_b.view());
  halves.gemm(2, rounded_a.view(), rounded_b.view(), c);
  const Dense found = c.download();
  for (Index i = 0; i < n; ++i) EXPECT_EQ(found(i), 2 * cases[i].second) << cases[i].first;
}

}  // namespace
}  // namespace tephra::test
