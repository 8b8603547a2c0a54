#include "contenders.hpp"

#include <magma_v2.h>

#include "catalogue_solver.hpp"
#include "host/host_machine.hpp"
#include "host_solvers.hpp"
#include "support/setting.hpp"
#include "varying_solver.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "cuda/cuda_machine.hpp"
#include "cuda/driver_peers.hpp"
#include "cuda/nvidia_solver.hpp"
#endif

namespace tephra::bench {
namespace {

template <Scalar T>
class HybridSolver final : public CatalogueSolver<T> {
 public:
  explicit HybridSolver(Problem<T>& problem)
      : CatalogueSolver<T>(problem, problem.task().timed, false) {}

 private:
  support::Setting panel_{"MAGMA_PANEL", "cpu"};
};

template <Scalar T>
class PlainSolver final : public CatalogueSolver<T> {
 public:
  explicit PlainSolver(Problem<T>& problem)
      : CatalogueSolver<T>(problem, problem.task().timed, false) {}

 private:
  Restart restart_{"MAGMA_KERNELS", "plain"};
};

// The memory bound: one copy of the whole batch.
template <Scalar T>
class BatchCopy final : public Solver<T> {
 public:
  explicit BatchCopy(const Problem<T>& problem)
      : machine_(problem.machine()), from_(problem.work("A")), to_(problem.work("B")) {}

  void run() override { machine_.copy(from_, to_); }
  Outputs<T> finish() override { return {}; }

 private:
  Machine<T>& machine_;
  DeviceView<T> from_;
  DeviceView<T> to_;
};

// NVIDIA's libraries on a GPU, and otherwise LAPACK.
template <Scalar T>
std::unique_ptr<Solver<T>> make_peer([[maybe_unused]] Contender contender, Problem<T>& problem) {
#ifdef MAGMA_HAVE_CUDA
  if (runs_on_gpu(contender)) {
    if constexpr (std::is_same_v<Real<T>, double>) {
      if (auto peer = make_driver_peer(problem)) return peer;
    }
    return make_nvidia_solver(contender, problem);
  }
#endif
  return std::make_unique<CatalogueSolver<T>>(problem, problem.task().timed, true);
}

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
std::unique_ptr<Solver<T>> make_solver(Contender contender, Problem<T>& problem,
                                       HostBuffers& buffers) {
  if constexpr (std::is_same_v<T, double>) {
    if (problem.task().input == Input::varying)
      return make_varying_solver(contender, problem.task());
  }
  if (problem.task().routine == "batched/copy") return std::make_unique<BatchCopy<T>>(problem);
  std::vector<Call> timed = problem.task().timed;
  switch (contender) {
    case Contender::tephra_dt:
      timed.front().entry = &catalogue::entry_named("geqrf_gpu");
      [[fallthrough]];
    case Contender::tephra:
    case Contender::baseline:
      return std::make_unique<CatalogueSolver<T>>(problem, timed, false);
    case Contender::hybrid:
      return std::make_unique<HybridSolver<T>>(problem);
    case Contender::plain:
      return std::make_unique<PlainSolver<T>>(problem);
    case Contender::host_pageable:
      return std::make_unique<HostMatrixSolver<T>>(problem, HostMemory::pageable, buffers);
    case Contender::host_pinned:
      return std::make_unique<HostMatrixSolver<T>>(problem, HostMemory::pinned, buffers);
    case Contender::host_capped:
      return std::make_unique<CappedSolver<T>>(problem, buffers);
    case Contender::host_cusolver:
      return std::make_unique<RoundTripSolver<T>>(problem, make_peer(contender, problem), buffers);
    default:
      return make_peer(contender, problem);
  }
}

#define INSTANTIATE(T)                                             \
  template std::shared_ptr<Machine<T>> open_machine<T>(Contender); \
  template std::unique_ptr<Solver<T>> make_solver(Contender, Problem<T>&, HostBuffers&);
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::bench
