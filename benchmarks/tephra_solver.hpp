// What all of Tephra's contenders share, wherever their matrix lies.
#pragma once

#include "problem.hpp"
#include "support/routines.hpp"

namespace tephra::bench {

template <Scalar T>
class TephraSolver : public Solver<T> {
 public:
  Outputs<T> outputs() override { return {info_, {pivots_.begin(), pivots_.end()}, tau_, {}}; }

 protected:
  explicit TephraSolver(const Problem<T>& problem)
      : problem_(problem), pivots_(problem.task().n), tau_(problem.task().n) {}

  // Calls the one that the case asks for, and keeps its info.
  template <class Lu, class Cholesky, class Qr>
  void factor(Lu lu, Cholesky cholesky, Qr qr) {
    const Case& task = problem_.task();
    if (task.is_cholesky()) {
      info_ = cholesky(task.triangle());
    } else {
      info_ = task.is_qr() ? qr(tau_) : lu(pivots_);
    }
  }

  const Problem<T>& problem_;

 private:
  std::vector<int> pivots_;
  std::vector<T> tau_;
  Index info_ = 0;
};

}  // namespace tephra::bench
