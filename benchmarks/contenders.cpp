#include "contenders.hpp"

#include <magma_v2.h>

#include <cstdlib>
#include <optional>
#include <string>

#include "host/host_machine.hpp"
#include "support/routines.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "cuda/cuda_machine.hpp"
#endif

namespace tephra::bench {
namespace {

using support::Magma;
using support::QrForm;

// Sets an environment variable for as long as it lives.
class Setting {
 public:
  Setting(const char* name, const char* value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value, 1);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

template <Scalar T>
class TephraSolver final : public Solver<T> {
 public:
  TephraSolver(Contender contender, const Problem<T>& problem)
      : task_(problem.task()),
        a_(problem.work()),
        qr_form_(contender == Contender::tephra_dt ? QrForm::inverted_blocks : QrForm::lapack),
        dt_(Magma<T>::allocate_dt(qr_form_, task_.m, task_.n)),
        pivots_(task_.n),
        tau_(task_.n) {
    if (contender == Contender::hybrid) panel_.emplace("MAGMA_PANEL", "cpu");
  }

  void run() override {
    if (task_.routine == Routine::lu) {
      info_ = Magma<T>::getrf(support::LuForm::gpu, a_, pivots_);
    } else if (task_.is_cholesky()) {
      info_ = Magma<T>::potrf(support::CholeskyForm::gpu, task_.triangle(), a_);
    } else {
      info_ = Magma<T>::geqrf(qr_form_, a_, tau_, dt_);
    }
  }

  Outputs<T> outputs() override {
    Outputs<T> result{info_, {pivots_.begin(), pivots_.end()}, tau_, {}};
    if (qr_form_ == QrForm::inverted_blocks) {
      const Index nb = dt_.rows();
      const Index before_last_panel = round_up(task_.n, nb) - nb;
      result.inverted_blocks = dt_.cols({task_.n, task_.n + before_last_panel});
    }
    return result;
  }

 private:
  Case task_;
  DeviceView<T> a_;
  QrForm qr_form_;
  support::DeviceMatrix<T> dt_;
  std::vector<int> pivots_;
  std::vector<T> tau_;
  Index info_ = 0;
  std::optional<Setting> panel_;
};

}  // namespace

bool runs_on_gpu(Contender contender) {
  return contender != Contender::lapack && magma_getdevice_arch() > 0;
}

template <Scalar T>
std::shared_ptr<Machine<T>> open_machine([[maybe_unused]] Contender contender) {
#ifdef MAGMA_HAVE_CUDA
  if (runs_on_gpu(contender)) return open_cuda_machine<T>();
#endif
  return open_host_machine<T>();
}

template <Scalar T>
std::unique_ptr<Solver<T>> make_solver(Contender contender, const Problem<T>& problem) {
  if (contender == Contender::cusolver || contender == Contender::lapack) {
    return problem.machine().peer(problem.task(), problem.input(), problem.work());
  }
  return std::make_unique<TephraSolver<T>>(contender, problem);
}

#define INSTANTIATE(T)                                             \
  template std::shared_ptr<Machine<T>> open_machine<T>(Contender); \
  template std::unique_ptr<Solver<T>> make_solver(Contender, const Problem<T>&);
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::bench
