#include "contenders.hpp"

#include <magma_v2.h>

#include <optional>

#include "batched/tephra_batch.hpp"
#include "host/host_machine.hpp"
#include "host_solvers.hpp"
#include "routines/common/factors.hpp"
#include "support/setting.hpp"
#include "tephra_solve.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "cuda/cuda_machine.hpp"
#include "cuda/cusolver_solve.hpp"
#include "cuda/nvidia_batch.hpp"
#endif

namespace tephra::bench {
namespace {

template <Scalar T>
class DeviceMatrixSolver final : public TephraSolver<T> {
 public:
  DeviceMatrixSolver(Contender contender, const Problem<T>& problem) : TephraSolver<T>(problem) {
    if (contender == Contender::hybrid) panel_.emplace("MAGMA_PANEL", "cpu");
    catalogue::Call call = factorization_of(problem.task(), "_gpu");
    if (contender == Contender::tephra_dt) {
      call.entry = &catalogue::entry_named("geqrf_gpu");
      const catalogue::Size size = catalogue::dt_size(call);
      dt_ = {size.rows, size.cols};
    }
    this->bind(call, {{"A", {problem.work().data(), problem.work().ld()}}, {"T", {dt_.data()}}});
  }

  Outputs<T> outputs() override {
    Outputs<T> result = TephraSolver<T>::outputs();
    if (!dt_.empty()) {
      const Index n = this->problem_.task().n;
      const Index nb = dt_.rows();
      const Index before_last_panel = round_up(n, nb) - nb;
      result.inverted_blocks = dt_.cols({n, n + before_last_panel});
    }
    return result;
  }

 private:
  support::DeviceMatrix<T> dt_{0, 0};
  std::optional<support::Setting> panel_;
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
std::unique_ptr<Solver<T>> make_solver(Contender contender, const Problem<T>& problem,
                                       HostBuffers& buffers) {
  switch (contender) {
    case Contender::cusolver:
    case Contender::lapack:
      return problem.machine().peer(problem.task(), problem.input(), problem.work());
    case Contender::host_pageable:
      return std::make_unique<HostMatrixSolver<T>>(problem, HostMemory::pageable, buffers);
    case Contender::host_pinned:
      return std::make_unique<HostMatrixSolver<T>>(problem, HostMemory::pinned, buffers);
    case Contender::host_capped:
      return std::make_unique<CappedSolver<T>>(problem, buffers);
    case Contender::host_cusolver:
      return std::make_unique<RoundTripSolver<T>>(problem, buffers);
    default:
      return std::make_unique<DeviceMatrixSolver<T>>(contender, problem);
  }
}

std::unique_ptr<Solver<double>> make_solver([[maybe_unused]] Contender contender,
                                            SolveProblem& problem) {
  problem.matrix().restore();
#ifdef MAGMA_HAVE_CUDA
  if (contender == Contender::cusolver) return std::make_unique<CusolverSolve>(problem);
#endif
  return std::make_unique<TephraSolve>(problem);
}

template <Scalar T>
std::unique_ptr<Solver<T>> make_solver([[maybe_unused]] Contender contender,
                                       const BatchProblem<T>& problem) {
  if (problem.task().routine == Routine::copy) return std::make_unique<BatchCopy<T>>(problem);
#ifdef MAGMA_HAVE_CUDA
  if (contender == Contender::cusolver) {
    const bool timed_once = Trial{problem.task(), contender}.repetitions() == 1;
    return std::make_unique<NvidiaBatch<T>>(problem, timed_once);
  }
#endif
  return std::make_unique<TephraBatch<T>>(problem);
}

#define INSTANTIATE(T)                                                                \
  template std::shared_ptr<Machine<T>> open_machine<T>(Contender);                    \
  template std::unique_ptr<Solver<T>> make_solver(Contender, const BatchProblem<T>&); \
  template std::unique_ptr<Solver<T>> make_solver(Contender, const Problem<T>&, HostBuffers&);
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::bench
