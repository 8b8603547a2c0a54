// testing_Xgeqrf, testing_Xgeqrf_gpu and testing_Xgeqrf_mgpu: QR in all its forms.
#include <algorithm>

#include "driver/run.hpp"
#include "lapack/lapack.hpp"
#include "support/flops.hpp"
#include "support/qr_blocks.hpp"
#include "support/reflectors.hpp"
#include "support/routines.hpp"
#include "testers.hpp"

namespace tephra::tester {
namespace {

using support::Magma;
using support::Matrix;
using support::QrForm;

template <class T>
class QrTrial final : public Trial<T> {
 public:
  QrTrial(const Options& options, Size size)
      : form_(device_form(options, QrForm::lapack)),
        size_(size),
        tau_(std::min(size.rows, size.cols)),
        dt_(Magma<T>::allocate_dt(form_, size.rows, size.cols)) {}

  double flops() const override { return support::qr_flops<T>(size_.rows, size_.cols); }

  support::Distribution distribution(int devices) const override {
    return Magma<T>::geqrf_distribution(devices, size_.rows, size_.cols);
  }

  Index factor(DeviceView<T> a) override { return Magma<T>::geqrf(form_, a, tau_, dt_); }
  Index factor(const support::DistributedMatrix<T>& a) override { return Magma<T>::geqrf(a, tau_); }
  Index factor(support::HostCall how, HostView<T> a) override {
    return Magma<T>::geqrf(how, a, tau_);
  }

  void factor_on_cpu(HostView<T> a) override {
    if (a.empty()) return;
    const Matrix<T> work(Lapack<T>::geqrf_work(a.cols()), 1);
    Lapack<T>::geqrf(a, {tau_.data(), std::ssize(tau_)}, work);
  }

  std::vector<double> check(HostView<const T> a, HostView<T> factors, Index /*info*/,
                            DeviceView<T> scratch) override {
    const bool has_blocks = form_ != QrForm::lapack && dt_.rows() < std::ssize(tau_);
    const double blocks = has_blocks ? check_and_restore_blocks(a, factors, scratch) : 0;
    const auto ratios = support::qr_ratios<T>(a, factors, tau_);
    if (has_blocks) return {ratios.factorization, ratios.orthogonality, blocks};
    return {ratios.factorization, ratios.orthogonality};
  }

  void solve(HostView<const T> factors, HostView<T> b) const override {
    support::Reflectors<T>(factors, tau_).apply(Op::adjoint, b);
    Lapack<T>::trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, factors.top(size_.cols),
                    b.top(size_.cols));
  }

 private:
  Matrix<T> download_blocks() const {
    Matrix<T> blocks(dt_.rows(), 2 * std::ssize(tau_));
    Magma<T>::download(dt_.cols({0, blocks.cols()}), blocks);
    return blocks;
  }

  // Inverting geqrf_gpu's inverses would lose accuracy, so geqrf3_gpu is asked for R's blocks.
  Matrix<T> plain_blocks(HostView<const T> a, DeviceView<T> scratch) const {
    std::vector<T> tau(tau_.size());
    Magma<T>::upload(a, scratch);
    Magma<T>::geqrf(QrForm::plain_blocks, scratch, tau, dt_);
    return download_blocks();
  }

  double check_and_restore_blocks(HostView<const T> a, HostView<T> factors,
                                  DeviceView<T> scratch) const {
    const bool inverted = form_ == QrForm::inverted_blocks;
    const auto blocks = download_blocks();
    const bool laid_out = inverted ? support::restore_r_blocks<T>(plain_blocks(a, scratch), factors)
                                   : support::restore_r_blocks<T>(blocks, factors);
    if (!laid_out) return std::numeric_limits<double>::infinity();
    return support::worst(support::t_blocks_ratio<T>(blocks, factors, tau_),
                          inverted ? support::inverse_blocks_ratio<T>(blocks, factors) : 0);
  }

  QrForm form_;
  Size size_;
  std::vector<T> tau_;
  support::DeviceMatrix<T> dt_;
};

int run_tester(Placement placement, const std::vector<Version>& versions, char precision,
               const Arguments& arguments) {
  Routine routine{.factorization = "geqrf",
                  .kind = tephra::Routine::qr,
                  .placement = placement,
                  .versions = versions,
                  .ratios = {{"factorization", "|R-Q'A|/(m|A|)"}, {"orthogonality", "|I-Q'Q|/m"}},
                  .solves_tall_systems = true};
  if (placement == Placement::device) routine.ratios.push_back({"blocks", "dT"});
  return run<QrTrial>(routine, precision, arguments);
}

}  // namespace

int geqrf_gpu(char precision, int argc, char** argv) {
  return run_tester(Placement::device, {{"geqrf_gpu"}, {"geqrf2_gpu"}, {"geqrf3_gpu"}}, precision,
                    {argv + 1, argv + argc});
}

int geqrf_mgpu(char precision, int argc, char** argv) {
  return run_tester(Placement::devices, {{"geqrf2_mgpu"}}, precision, {argv + 1, argv + argc});
}

int geqrf(char precision, int argc, char** argv) {
  return run_tester(Placement::host, {{"geqrf"}, {"geqrf_m"}, {"geqrf_ooc"}}, precision,
                    {argv + 1, argv + argc});
}

}  // namespace tephra::tester
