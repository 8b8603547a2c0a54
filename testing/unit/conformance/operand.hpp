// A matrix in device memory with sentinels all around it, and the fixture of the kernels' tests.
#pragma once

#include <gtest/gtest.h>

#include "core/error.hpp"
#include "kernels/cholesky.hpp"
#include "kernels/householder.hpp"
#include "kernels/lu.hpp"
#include "unit/conformance/reference.hpp"
#include "unit/support/test_device.hpp"

namespace tephra::test {

template <class Element>
Element narrow(Wide x) {
  if constexpr (ComplexScalar<Element>) {
    return static_cast<Element>(x);
  } else {
    return static_cast<Element>(x.real());
  }
}

// Kernels may take one path for aligned columns and another for the rest.
enum class Layout { aligned, odd };

// Operand<const T> is surrounded by NaN, which shows a stray read. The sentinel of Operand<T> is
// finite, because NaN would hide a stray update.
template <class T>
class Operand {
 public:
  Operand(Queue& queue, Layout layout, const Dense& values);

  operator DeviceView<T>() const { return view_; }  // NOLINT(google-explicit-constructor)

  // Waits for the queue, and fails the test if a sentinel has changed.
  Dense download() const;

 private:
  using Element = std::remove_const_t<T>;

  Queue& queue_;
  Index offset_;
  Index ld_;
  DeviceBuffer<Element> storage_;
  DeviceView<T> view_;
};

// Shared by all tests, so that each kernel meets the scratch memory that others have left.
Queue& kernel_queue();

template <Scalar T>
class KernelTest : public testing::Test {
 protected:
  static constexpr double kEpsilon = std::numeric_limits<Real<T>>::epsilon();

  // Starts a case in a random layout, mostly the odd one, and describes it.
  template <class... Pieces>
  std::string next_case(const Pieces&... pieces) {
    layout_ = random_.within({0, 3}) == 0 ? Layout::aligned : Layout::odd;
    return concat(pieces..., layout_ == Layout::odd ? ", odd layout" : ", aligned");
  }

  template <class Element = T>
  Operand<const Element> input(const Dense& values) const {
    return {kernel_queue(), layout_, values};
  }

  template <class Element = T>
  Operand<Element> output(const Dense& values) const {
    return {kernel_queue(), layout_, values};
  }

  Blas<T>& ops_ = Blas<T>::on(kernel_queue());
  LuKernels<T>& lu_ = LuKernels<T>::on(kernel_queue());
  HouseholderKernels<T>& householder_ = HouseholderKernels<T>::on(kernel_queue());
  CholeskyKernels<T>& cholesky_ = CholeskyKernels<T>::on(kernel_queue());
  Random random_{std::numeric_limits<Real<T>>::digits, ComplexScalar<T>};

 private:
  Layout layout_ = Layout::odd;
};

using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;

struct PrecisionLetter {
  template <Scalar T>
  static std::string GetName(int /*index*/) {  // NOLINT(readability-identifier-naming)
    return {precision_letter<T>};
  }
};

}  // namespace tephra::test
