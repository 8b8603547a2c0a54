// testing_Xgetrf_gpu: LU.
#include <algorithm>

#include "driver/run.hpp"
#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "support/flops.hpp"
#include "support/routines.hpp"
#include "testers.hpp"

namespace tephra::tester {
namespace {

using support::LuForm;

template <class T>
class LuTrial final : public Trial<T> {
 public:
  LuTrial(const Options& options, Size size)
      : form_(static_cast<LuForm>(options.version - 1)),
        size_(size),
        pivots_(std::min(size.rows, size.cols)) {}

  double flops() const override { return support::lu_flops<T>(size_.rows, size_.cols); }

  Index factor(DeviceView<T> a) override { return support::Magma<T>::getrf(form_, a, pivots_); }

  void factor_on_cpu(HostView<T> a) override {
    const auto getrf = TEPHRA_LAPACKE(T, getrf);
    getrf(LAPACK_COL_MAJOR, static_cast<int>(a.rows()), static_cast<int>(a.cols()), a.data(),
          static_cast<int>(a.ld()), pivots_.data());
  }

  std::vector<std::optional<double>> check(HostView<const T> a, HostView<T> factors, Index info,
                                           DeviceView<T> /*scratch*/) override {
    if (info != first_zero_pivot(factors)) return {std::numeric_limits<double>::infinity()};
    return {support::lu_ratio<T>(a, factors, swaps())};
  }

  void solve(HostView<const T> factors, HostView<T> b) const override {
    for (Index j = 0; j < b.cols(); ++j) {
      for (Index i = 0; i < std::ssize(swaps()); ++i) {
        // A pivot out of range has already failed the check.
        std::swap(b(i, j), b(std::clamp<Index>(pivots_[i] - 1, i, b.rows() - 1), j));
      }
    }
    Lapack<T>::trsm(Side::left, Uplo::lower, Op::none, Diag::unit, factors, b);
    Lapack<T>::trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, factors, b);
  }

 private:
  std::span<const int> swaps() const {
    return form_ == LuForm::nopiv ? std::span<const int>() : pivots_;
  }

  Index first_zero_pivot(HostView<const T> factors) const {
    for (Index j = 0; j < std::ssize(pivots_); ++j) {
      if (factors(j, j) == T{}) return j + 1;
    }
    return 0;
  }

  LuForm form_;
  Size size_;
  std::vector<int> pivots_;
};

}  // namespace

int getrf_gpu(char precision, int argc, char** argv) {
  const Routine routine{
      .name = "getrf_gpu",
      .versions = {{"getrf_gpu"}, {"getrf_nopiv_gpu", support::Kind::dominant}, {"getrf_native"}},
      .ratios = {{"factorization", "|PA-LU|/(n|A|)"}}};
  return run<LuTrial>(routine, precision, {argv + 1, argv + argc});
}

}  // namespace tephra::tester
