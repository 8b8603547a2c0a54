// The contenders whose matrix starts and ends in host memory.
#pragma once

#include "catalogue_solver.hpp"
#include "core/error.hpp"
#include "environment.hpp"
#include "host_buffers.hpp"
#include "restart.hpp"

namespace tephra::bench {

template <Scalar T>
class HostMatrixSolver : public CatalogueSolver<T> {
 public:
  HostMatrixSolver(Problem<T>& problem, HostMemory memory, HostBuffers& buffers)
      : CatalogueSolver<T>(problem), a_(problem, memory, buffers) {
    this->bind({with_matrix_in(catalogue::Home::host, problem.task().timed.front())},
               {{"A", {a_.view().data(), a_.view().ld()}}});
  }

  void prepare() override { a_.fetch(); }

  Outputs<T> finish() override {
    a_.put_back();
    return CatalogueSolver<T>::finish();
  }

 private:
  HostCopy<T> a_;
};

template <Scalar T>
class CappedSolver final : public HostMatrixSolver<T> {
 public:
  CappedSolver(Problem<T>& problem, HostBuffers& buffers)
      : HostMatrixSolver<T>(problem, HostMemory::pinned, buffers),
        cap_(problem.task().bytes() / 4),
        restart_("MAGMA_DEVICE_MEMORY", concat(cap_)),
        free_after_init_(free_gpu_bytes()) {}

  // This is the call that allocates, and no sampling disturbs the timed ones.
  void warm_up() override {
    peak_ = free_after_init_ - least_free_gpu_bytes([&] { this->run(); });
  }

  Counters counters() const override {
    if (free_after_init_ == 0) return {};
    return {{"memory_cap", cap_}, {"memory_peak", peak_}};
  }

 private:
  Index cap_;
  Restart restart_;
  Index free_after_init_;
  Index peak_ = 0;
};

// Copies a pageable matrix to the device, calls the peer, and copies it back.
template <Scalar T>
class RoundTripSolver final : public Solver<T> {
 public:
  RoundTripSolver(const Problem<T>& problem, std::unique_ptr<Solver<T>> peer, HostBuffers& buffers)
      : problem_(problem), a_(problem, HostMemory::pageable, buffers), peer_(std::move(peer)) {}

  void prepare() override { a_.fetch(); }

  // The copies take seconds at the largest size, and keep nothing that depends on it.
  void warm_up() override { peer_->run(); }

  void run() override {
    problem_.machine().copy(a_.view(), problem_.work());
    peer_->run();
    problem_.machine().copy(problem_.work(), a_.view());
  }

  Outputs<T> finish() override {
    a_.put_back();
    return peer_->finish();
  }

 private:
  const Problem<T>& problem_;
  HostCopy<T> a_;
  std::unique_ptr<Solver<T>> peer_;
};

}  // namespace tephra::bench
