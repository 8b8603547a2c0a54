#include "unit/support/trial.hpp"

#include <array>
#include <optional>

#include "lapack/lapack.hpp"
#include "support/c_interface.hpp"
#include "support/check.hpp"
#include "support/qr_blocks.hpp"
#include "support/scaling.hpp"
#include "support/solver_problem.hpp"

namespace tephra::test {
namespace {

using namespace support;
using enum Factorization;

// A matrix where a routine takes it, and the values that it starts with.
template <Scalar T>
class Placed {
 public:
  Placed(HostView<const T> first, Home home, const Distribution& distribution = {})
      : first_(first) {
    const Index m = first.rows();
    const Index n = first.cols();
    if (home == Home::device) {
      device_.emplace(m, n);
    } else if (home == Home::distributed) {
      dealt_.emplace(m, n, distribution);
    } else {
      host_.emplace(m, n, home == Home::pinned ? HostMemory::pinned : HostMemory::pageable, 1);
    }
  }

  const std::optional<DeviceMatrix<T>>& device() const { return device_; }
  const std::optional<DistributedMatrix<T>>& dealt() const { return dealt_; }

  // In either memory, as call_magma takes it.
  HostView<T> anywhere() const {
    if (device_) return {device_->data(), device_->rows(), device_->cols(), device_->ld()};
    return host_ ? HostView<T>(*host_) : HostView<T>();
  }

  void load() const {
    if (device_) Magma<T>::upload(first_, *device_);
    if (dealt_) dealt_->upload(first_);
    if (host_) copy<T>(first_, *host_);
  }

  Matrix<T> fetch() const {
    Matrix<T> values(first_.rows(), first_.cols());
    if (device_) Magma<T>::download(*device_, values);
    if (dealt_) dealt_->download(values);
    if (host_) copy<T>(*host_, values);
    return values;
  }

  bool is_untouched() const { return identical<T>(fetch(), first_); }

 private:
  HostView<const T> first_;
  std::optional<DeviceMatrix<T>> device_;
  std::optional<DistributedMatrix<T>> dealt_;
  std::optional<HostMatrix<T>> host_;
};

template <Scalar T>
class FactorTrial final : public Trial {
 public:
  FactorTrial(const Subject& subject, Factorization routine)
      : routine_(routine),
        devices_(subject.devices),
        original_(matrix_for(subject)),
        a_(original_, subject.home, distribution()),
        dt_(Magma<T>::allocate_dt(form(), original_.rows(), original_.cols())),
        work_(original_.cols()) {}

  void load() override {
    a_.load();
    pivots_.assign(routine_ == getrf ? original_.cols() : 0, 0);
    tau_.assign(original_.cols(), T{});
  }

  Index call() override {
    if (const auto& a = a_.device()) {
      if (is_lu()) {
        return Magma<T>::getrf(routine_ == getrf ? LuForm::gpu : LuForm::nopiv, *a, pivots_);
      }
      if (is_cholesky()) return Magma<T>::potrf(CholeskyForm::gpu, uplo(), *a);
      return Magma<T>::geqrf(form(), *a, tau_, dt_);
    }
    if (const auto& a = a_.dealt()) {
      if (is_lu()) return Magma<T>::getrf(*a, pivots_);
      return is_cholesky() ? Magma<T>::potrf(uplo(), *a) : Magma<T>::geqrf(*a, tau_);
    }
    const HostView<T> a = a_.anywhere();
    const HostCall how{devices_ > 1 ? HostForm::m : HostForm::plain, devices_};
    if (is_lu()) return Magma<T>::getrf(how, a, pivots_);
    if (is_cholesky()) return Magma<T>::potrf(how, uplo(), a);
    // Magma<T>::geqrf would make three calls of the library.
    const magma_int_t n = support::narrow(a.cols());
    return support::call("geqrf_m", TEPHRA_MAGMA(magma_, geqrf_m), devices_,
                         support::narrow(a.rows()), n, to_c(a.data()), support::narrow(a.ld()),
                         to_c(tau_.data()), to_c(work_.data()), n);
  }

  bool is_solved() override {
    const Matrix<T> factors = a_.fetch();
    if (is_lu()) return passes(lu_ratio<T>(original_, factors, pivots_));
    if (is_cholesky()) return passes(cholesky_ratio<T>(uplo(), original_, factors));
    return (dt_.empty() || restore_r_blocks<T>(plain_blocks(), factors)) &&
           passes(qr_ratios<T>(original_, factors, tau_).worst());
  }

  bool is_untouched() override { return a_.is_untouched(); }

 private:
  bool is_lu() const { return routine_ == getrf || routine_ == getrf_nopiv; }
  bool is_cholesky() const { return routine_ == potrf_lower || routine_ == potrf_upper; }
  Uplo uplo() const { return routine_ == potrf_lower ? Uplo::lower : Uplo::upper; }

  QrForm form() const {
    if (routine_ == geqrf) return QrForm::inverted_blocks;
    return routine_ == geqrf3 ? QrForm::plain_blocks : QrForm::lapack;
  }

  Matrix<T> matrix_for(const Subject& subject) const {
    Recipe recipe = subject.recipe;
    recipe.positive_definite = is_cholesky();
    if (routine_ == getrf_nopiv) recipe.kind = Kind::dominant;
    return generate<T>(recipe, is_cholesky() ? subject.shorter : subject.longer, subject.shorter);
  }

  Distribution distribution() const {
    const Index m = original_.rows();
    const Index n = original_.cols();
    if (is_cholesky()) return Magma<T>::potrf_distribution(devices_, uplo(), n);
    return is_lu() ? Magma<T>::getrf_distribution(devices_, m, n)
                   : Magma<T>::geqrf_distribution(devices_, m, n);
  }

  // dT as geqrf3_gpu leaves it. Inverting a block again is accurate, as A is well conditioned.
  Matrix<T> plain_blocks() const {
    Matrix<T> blocks(dt_.rows(), dt_.cols());
    Magma<T>::download(dt_, blocks);
    if (routine_ == geqrf3) return blocks;
    const Index k = original_.cols();
    for (const Range panel : panels_with_blocks(k, dt_.rows())) {
      const HostView<T> inverse = blocks.cols({k + panel.begin, k + panel.end});
      const auto r = Matrix<T>::identity(panel.size());
      Lapack<T>::trsm(Side::left, Uplo::upper, Op::none, Diag::non_unit, inverse, r);
      copy<T>(r, inverse);
    }
    return blocks;
  }

  Factorization routine_;
  int devices_;
  Matrix<T> original_;
  Placed<T> a_;
  DeviceMatrix<T> dt_;
  std::vector<T> work_;
  std::vector<T> tau_;
  std::vector<int> pivots_;
};

template <Scalar T>
class SolverTrial final : public Trial {
 public:
  SolverTrial(const Subject& subject, const SolverCall& how)
      : original_(matrix_for(subject, how)),
        problem_(how, original_, 2),
        a_(problem_.a(), subject.home),
        b_(problem_.b(), subject.home) {}

  void load() override {
    a_.load();
    b_.load();
  }

  Index call() override {
    const HostView<T> a = a_.anywhere();
    const HostView<T> b = b_.anywhere();
    return problem_.run(a.data(), a.ld(), b.data(), b.ld());
  }

  bool is_solved() override {
    return std::ranges::all_of(problem_.check(a_.fetch(), b_.fetch(), 0),
                               [](double ratio) { return passes(ratio); });
  }

  bool is_untouched() override { return a_.is_untouched() && b_.is_untouched(); }

 private:
  static Matrix<T> matrix_for(const Subject& subject, const SolverCall& how) {
    Recipe recipe = subject.recipe;
    if (how.pivoting == Pivoting::none) recipe.kind = Kind::dominant;
    const Index longer = how.square() ? subject.shorter : subject.longer;
    Matrix<T> a = subject.wide ? generate_for<T>(how, recipe, subject.shorter, longer)
                               : generate_for<T>(how, recipe, longer, subject.shorter);
    support::scale<T>(subject.magnitude, a);
    return a;
  }

  Matrix<T> original_;
  SolverProblem<T> problem_;
  Placed<T> a_;
  Placed<T> b_;
};

template <Scalar T>
std::unique_ptr<Trial> make_trial(const Subject& subject) {
  if (const auto* how = std::get_if<SolverCall>(&subject.routine)) {
    return std::make_unique<SolverTrial<T>>(subject, *how);
  }
  return std::make_unique<FactorTrial<T>>(subject, std::get<Factorization>(subject.routine));
}

}  // namespace

std::unique_ptr<Trial> Trial::of(const Subject& subject) {
  if (subject.precision == 's') return make_trial<float>(subject);
  if (subject.precision == 'd') return make_trial<double>(subject);
  if (subject.precision == 'c') return make_trial<std::complex<float>>(subject);
  return make_trial<std::complex<double>>(subject);
}

std::ostream& operator<<(std::ostream& out, const Subject& subject) {
  constexpr std::array factorizations{"getrf", "getrf_nopiv", "potrf_lower", "potrf_upper",
                                      "geqrf", "geqrf2",      "geqrf3"};
  constexpr std::array homes{"device", "distributed", "pageable", "pinned"};
  out << subject.precision;
  if (const auto* how = std::get_if<SolverCall>(&subject.routine)) {
    out << how->name(subject.precision) << (how->op == Op::none ? "" : "_adjoint")
        << (how->side == Side::left ? "" : "_right") << (how->uplo == Uplo::lower ? "" : "_upper");
  } else {
    out << factorizations.at(static_cast<std::size_t>(std::get<Factorization>(subject.routine)));
  }
  return out << (subject.wide ? "_wide_" : "_") << homes.at(static_cast<std::size_t>(subject.home))
             << "_on_" << subject.devices;
}

std::vector<Subject> subjects_at(Home home, int devices) {
  using enum Solver;
  std::vector<Subject> subjects;
  const auto add = [&](const decltype(Subject::routine)& routine) -> Subject& {
    return subjects.emplace_back(Subject{routine, home, devices});
  };
  for (const Factorization routine : {getrf, potrf_lower, potrf_upper, geqrf2}) add(routine);
  if (home == Home::distributed) return subjects;

  const Space space = home == Home::device ? Space::device : Space::host;
  for (const Solver solver : {gesv, posv, gels, getrs, potrs}) add(SolverCall{solver, space});
  add(SolverCall{gels, space}).wide = true;
  if (home != Home::device) return subjects;

  for (const Factorization routine : {getrf_nopiv, geqrf, geqrf3}) add(routine);
  for (const Solver solver : {getri, potri, trtri, lauum, orgqr, ormqr, geqrs}) {
    add(SolverCall{solver});
  }
  add(SolverCall{.solver = gesv, .pivoting = Pivoting::none});
  add(SolverCall{.solver = getrs, .pivoting = Pivoting::none, .op = Op::adjoint});
  add(SolverCall{.solver = potri, .uplo = Uplo::upper});
  add(SolverCall{.solver = ormqr, .op = Op::adjoint, .side = Side::right});
  add(SolverCall{.solver = geqrs, .form = QrForm::plain_blocks});
  return subjects;
}

}  // namespace tephra::test
