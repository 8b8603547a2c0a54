// testing_Xgetrf, testing_Xgetrf_gpu and testing_Xgetrf_mgpu: LU.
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
using support::Magma;

template <class T>
class LuTrial final : public Trial<T> {
 public:
  LuTrial(const Options& options, Size size)
      : form_(device_form(options, LuForm::gpu)),
        size_(size),
        pivots_(std::min(size.rows, size.cols)) {}

  double flops() const override { return support::lu_flops<T>(size_.rows, size_.cols); }

  support::Distribution distribution(int devices) const override {
    return Magma<T>::getrf_distribution(devices, size_.rows, size_.cols);
  }

  Index factor(DeviceView<T> a) override { return Magma<T>::getrf(form_, a, pivots_); }
  Index factor(const support::DistributedMatrix<T>& a) override {
    return Magma<T>::getrf(a, pivots_);
  }
  Index factor(support::HostCall how, HostView<T> a) override {
    return Magma<T>::getrf(how, a, pivots_);
  }

  void factor_on_cpu(HostView<T> a) override {
    const auto getrf = TEPHRA_LAPACKE(T, getrf);
    std::vector<lapack_int> pivots(pivots_.size());
    getrf(LAPACK_COL_MAJOR, static_cast<int>(a.rows()), static_cast<int>(a.cols()), a.data(),
          static_cast<int>(a.ld()), pivots.data());
    std::ranges::copy(pivots, pivots_.begin());
  }

  std::vector<double> check(HostView<const T> a, HostView<T> factors, Index info,
                            DeviceView<T> /*scratch*/) override {
    if (info != support::first_zero_on_diagonal<T>(factors)) {
      return {std::numeric_limits<double>::infinity()};
    }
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

  LuForm form_;
  Size size_;
  std::vector<int> pivots_;
};

int run_tester(Placement placement, const std::vector<Version>& versions, char precision,
               const Arguments& arguments) {
  const Routine routine{.factorization = "getrf",
                        .kind = tephra::Routine::lu,
                        .placement = placement,
                        .versions = versions,
                        .ratios = {{"factorization", "|PA-LU|/(n|A|)"}}};
  return run<LuTrial>(routine, precision, arguments);
}

}  // namespace

int getrf_gpu(char precision, int argc, char** argv) {
  return run_tester(Placement::device,
                    {{"getrf_gpu"}, {"getrf_nopiv_gpu", support::Kind::dominant}, {"getrf_native"}},
                    precision, {argv + 1, argv + argc});
}

int getrf_mgpu(char precision, int argc, char** argv) {
  return run_tester(Placement::devices, {{"getrf_mgpu"}}, precision, {argv + 1, argv + argc});
}

int getrf(char precision, int argc, char** argv) {
  return run_tester(Placement::host, {{"getrf"}, {"getrf_m"}}, precision, {argv + 1, argv + argc});
}

}  // namespace tephra::tester
