// What a user of cuSOLVER calls for each of Tephra's solvers, with all workspace allocated
// beforehand. Pivots, tau and info stay on the device, and nothing waits between the calls.
#pragma once

#include <optional>

#include "cuda/cusolver_ormqr.hpp"
#include "cuda/cusolver_solver.hpp"
#include "solve_problem.hpp"

namespace tephra::bench {

class CusolverSolve final : public Solver<double> {
 public:
  explicit CusolverSolve(const SolveProblem& problem)
      : problem_(problem),
        task_(problem.task()),
        m_(narrow(task_.m)),
        n_(narrow(task_.n)),
        columns_(narrow(task_.columns)),
        uplo_(fill_mode(task_.triangle())),
        a_(problem.factors().data()),
        x_(problem.result().data()),
        factorization_(task_, {}, problem.factors()) {
    if (task_.solve == Solve::gels || task_.solve == Solve::ormqr) {
      ormqr_.emplace(Op::adjoint, problem.factors(), factorization_.tau(), problem.result(), n_);
    } else if (task_.solve == Solve::potri) {
      CHECKED(cusolverDnDpotri_bufferSize(with_.solver, uplo_, n_, x_, m_, &scratch_size_));
    } else if (task_.solve == Solve::orgqr) {
      CHECKED(cusolverDnDorgqr_bufferSize(with_.solver, m_, n_, n_, x_, m_, factorization_.tau(),
                                          &scratch_size_));
    }
    scratch_ = DeviceArray<double>(scratch_size_);
    if (!task_.times_factorization()) factorization_.run();
  }

  void prepare() override {
    if (task_.solve != Solve::inverse) return;
    CHECKED(cudaMemset(x_, 0, task_.bytes()));
    problem_.machine().set_diagonal(1, problem_.result());
  }

  void run() override {
    if (task_.times_factorization()) factorization_.run();
    if (task_.routine == Routine::lu) {
      CHECKED(cusolverDnXgetrs(with_.solver, with_.params, CUBLAS_OP_N, n_, columns_, CUDA_R_64F,
                               a_, m_, factorization_.pivots(), CUDA_R_64F, x_, m_, info_.data()));
    } else if (task_.solve == Solve::potrs) {
      CHECKED(cusolverDnXpotrs(with_.solver, with_.params, uplo_, n_, columns_, CUDA_R_64F, a_, m_,
                               CUDA_R_64F, x_, m_, info_.data()));
    } else if (task_.solve == Solve::potri) {
      CHECKED(cusolverDnDpotri(with_.solver, uplo_, n_, x_, m_, scratch_.data(), scratch_size_,
                               info_.data()));
    } else if (task_.solve == Solve::orgqr) {
      CHECKED(cusolverDnDorgqr(with_.solver, m_, n_, n_, x_, m_, factorization_.tau(),
                               scratch_.data(), scratch_size_, info_.data()));
    } else if (ormqr_) {
      ormqr_->run(info_.data());
    }
    if (task_.solve == Solve::gels) {
      const double one = 1;
      CHECKED(cublasDtrsm(with_.blas, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                          CUBLAS_DIAG_NON_UNIT, n_, columns_, &one, a_, m_, x_, m_));
    }
  }

  Outputs<double> outputs() override {
    Outputs<double> result = factorization_.outputs();
    if (result.info == 0) result.info = info_.download().front();
    return result;
  }

  Counters counters() const override {
    return ormqr_ ? Counters{{"ormqr_calls", ormqr_->groups()}} : Counters{};
  }

 private:
  Handles with_ = handles();
  const SolveProblem& problem_;
  Case task_;
  int m_;
  int n_;
  int columns_;
  cublasFillMode_t uplo_;
  double* a_;
  double* x_;
  CusolverSolver<double> factorization_;
  std::optional<CusolverOrmqr<double>> ormqr_;
  int scratch_size_ = 0;
  DeviceArray<double> scratch_{0};
  DeviceArray<int> info_{std::vector<int>{0}};
};

}  // namespace tephra::bench
