// Times every trial that --benchmark_filter selects, and checks each timed result.
#include <benchmark/benchmark.h>
#include <magma_v2.h>

#include <algorithm>
#include <any>
#include <chrono>
#include <iostream>

#include "contenders.hpp"
#include "core/error.hpp"
#include "environment.hpp"
#include "support/check.hpp"

namespace tephra::bench {
namespace {

class Runner {
 public:
  // One iteration holds all repetitions, so Google Benchmark calibrates nothing.
  void run(const Trial& trial, benchmark::State& state) {
    while (state.KeepRunning()) {
      try {
#define MEASURE(T) \
  if (trial.task.precision == precision_letter<T>) measure<T>(trial, state);
        TEPHRA_FOR_EACH_SCALAR(MEASURE)
      } catch (const std::exception& error) {
        state.SkipWithError(error.what());
        ++failures_;
      }
    }
  }

  int failures() const { return failures_; }

 private:
  template <Scalar T>
  Problem<T>& problem_for(const Trial& trial) {
    const bool on_gpu = runs_on_gpu(trial.contender);
    auto* kept = std::any_cast<Problem<T>>(&problem_);
    if (kept != nullptr && kept->task() == trial.task && problem_on_gpu_ == on_gpu) return *kept;
    problem_on_gpu_ = on_gpu;
    return problem_.emplace<Problem<T>>(trial.task, open_machine<T>(trial.contender));
  }

  template <Scalar T>
  void measure(const Trial& trial, benchmark::State& state) {
    Problem<T>& problem = problem_for<T>(trial);
    const auto solver = make_solver(trial.contender, problem);
    const auto time_one_call = [&] {
      problem.restore();
      const auto start = std::chrono::steady_clock::now();
      solver->run();
      problem.machine().synchronize();
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    };

    if (trial.warms_up()) time_one_call();
    std::vector<double> seconds(trial.repetitions());
    double residual = 0;
    for (double& time : seconds) {
      time = time_one_call();
      const double found = problem.residual(solver->outputs());
      if (!support::passes(found)) throw Error(Status::unknown, "the residual is ", found);
      residual = std::max(residual, found);
    }
    std::ranges::sort(seconds);
    const double median = seconds[seconds.size() / 2];
    state.SetIterationTime(median);
    state.counters["tflops"] = trial.task.flops() / median / 1e12;
    state.counters["residual"] = residual;
    state.counters["runs"] = trial.repetitions();
    state.counters["spread"] = (seconds.back() - seconds.front()) / median;
  }

  std::any problem_;  // the latest Problem<T>, which the next contender may share
  bool problem_on_gpu_ = false;
  int failures_ = 0;
};

bool run_selected_trials() {
  Runner runner;
  record_environment();
  for (const Trial& trial : plan_trials(free_gpu_bytes())) {
    benchmark::RegisterBenchmark(trial.name().c_str(),
                                 [&runner, trial](auto& state) { runner.run(trial, state); })
        ->Iterations(1)
        ->UseManualTime()
        ->Unit(benchmark::kMillisecond);
  }
  const std::size_t selected = benchmark::RunSpecifiedBenchmarks();
  if (runner.failures() > 0) std::cerr << runner.failures() << " of " << selected << " failed\n";
  return selected > 0 && runner.failures() == 0;
}

}  // namespace
}  // namespace tephra::bench

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv) || magma_init() != MAGMA_SUCCESS) return 1;
  bool passed = false;
  try {
    passed = tephra::bench::run_selected_trials();
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
  }
  benchmark::Shutdown();
  magma_finalize();
  return passed ? 0 : 1;
}
