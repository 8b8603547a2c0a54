// What all of Tephra's contenders share, wherever their matrix lies.
#pragma once

#include "problem.hpp"
#include "tephra_calls.hpp"

namespace tephra::bench {

template <Scalar T>
class TephraSolver : public Solver<T> {
 public:
  void run() override { call_(); }

  Outputs<T> outputs() override { return {info_, {pivots_.begin(), pivots_.end()}, tau_, {}}; }

 protected:
  explicit TephraSolver(const Problem<T>& problem)
      : problem_(problem), pivots_(problem.task().n), tau_(problem.task().n) {}

  // `places` lacks only the pivots, tau and info.
  void bind(const catalogue::Call& call, catalogue::Places places) {
    places.insert({{"ipiv", {pivots_.data()}}, {"tau", {tau_.data()}}, {"info", {&info_}}});
    call_ = {call, places};
  }

  const Problem<T>& problem_;

 private:
  std::vector<magma_int_t> pivots_;
  std::vector<T> tau_;
  magma_int_t info_ = 0;
  BoundCall call_;
};

}  // namespace tephra::bench
