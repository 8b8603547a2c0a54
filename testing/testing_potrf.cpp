// testing_Xpotrf, testing_Xpotrf_gpu and testing_Xpotrf_mgpu: Cholesky.
#include "driver/run.hpp"
#include "lapack/lapack.hpp"
#include "support/flops.hpp"
#include "support/routines.hpp"
#include "testers.hpp"

namespace tephra::tester {
namespace {

using support::CholeskyForm;
using support::Magma;

template <class T>
class CholeskyTrial final : public Trial<T> {
 public:
  CholeskyTrial(const Options& options, Size size)
      : form_(device_form(options, CholeskyForm::gpu)), uplo_(options.uplo), n_(size.rows) {}

  double flops() const override { return support::cholesky_flops<T>(n_); }

  support::Distribution distribution(int devices) const override {
    return Magma<T>::potrf_distribution(devices, uplo_, n_);
  }

  Index factor(DeviceView<T> a) override { return Magma<T>::potrf(form_, uplo_, a); }
  Index factor(const support::DistributedMatrix<T>& a) override {
    return Magma<T>::potrf(uplo_, a);
  }
  Index factor(support::HostCall how, HostView<T> a) override {
    return Magma<T>::potrf(how, uplo_, a);
  }

  void factor_on_cpu(HostView<T> a) override { Lapack<T>::potrf(uplo_, a); }

  std::vector<double> check(HostView<const T> a, HostView<T> factors, Index info,
                            DeviceView<T> /*scratch*/) override {
    return {support::stopped_cholesky_ratio<T>(uplo_, a, factors, info)};
  }

  void solve(HostView<const T> factors, HostView<T> b) const override {
    const bool lower = uplo_ == Uplo::lower;
    Lapack<T>::trsm(Side::left, uplo_, lower ? Op::none : Op::adjoint, Diag::non_unit, factors, b);
    Lapack<T>::trsm(Side::left, uplo_, lower ? Op::adjoint : Op::none, Diag::non_unit, factors, b);
  }

 private:
  CholeskyForm form_;
  Uplo uplo_;
  Index n_;
};

int run_tester(Placement placement, const std::vector<Version>& versions, char precision,
               const Arguments& arguments) {
  const Routine routine{.factorization = "potrf",
                        .kind = tephra::Routine::cholesky,
                        .placement = placement,
                        .versions = versions,
                        .ratios = {{"factorization", "|A-LL'|/(n|A|)"}},
                        .positive_definite = true};
  return run<CholeskyTrial>(routine, precision, arguments);
}

}  // namespace

int potrf_gpu(char precision, int argc, char** argv) {
  return run_tester(Placement::device, {{"potrf_gpu"}, {"potrf_native"}}, precision,
                    {argv + 1, argv + argc});
}

int potrf_mgpu(char precision, int argc, char** argv) {
  return run_tester(Placement::devices, {{"potrf_mgpu"}}, precision, {argv + 1, argv + argc});
}

int potrf(char precision, int argc, char** argv) {
  return run_tester(Placement::host, {{"potrf"}, {"potrf_m"}}, precision, {argv + 1, argv + argc});
}

}  // namespace tephra::tester
