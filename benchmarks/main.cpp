// Times every trial that --benchmark_filter selects, and checks each timed result.
#include <benchmark/benchmark.h>
#include <magma_v2.h>

#include <any>
#include <iostream>

#include "contenders.hpp"
#include "environment.hpp"
#include "measure.hpp"

namespace tephra::bench {
namespace {

class Runner {
 public:
  // One iteration holds all repetitions, so Google Benchmark calibrates nothing.
  void run(const Trial& trial, benchmark::State& state) {
    while (state.KeepRunning()) {
      try {
#define MEASURE(T) \
  if (trial.task.precision == precision_letter<T>) run_in<T>(trial, state);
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
    const std::string key =
        concat(trial.task.name(), trial.task.timed.back().name(), runs_on_gpu(trial.contender));
    if (key != problem_key_) {
      problem_key_.clear();
      problem_.emplace<Problem<T>>(trial.task, open_machine<T>(trial.contender));
      problem_key_ = key;
    }
    return std::any_cast<Problem<T>&>(problem_);
  }

  template <Scalar T>
  void run_in(const Trial& trial, benchmark::State& state) {
    Problem<T>& problem = problem_for<T>(trial);
    const auto solver = make_solver(trial.contender, problem, host_buffers_);
    if (trial.warms_up()) warm_up(problem, *solver);
    const Measurement timed = measure(problem, *solver, trial.repetitions());
    state.SetIterationTime(timed.seconds);
    state.counters["tflops"] = trial.task.flops() / timed.seconds / 1e12;
    state.counters["residual"] = timed.residual;
    state.counters["runs"] = trial.repetitions();
    state.counters["spread"] = timed.spread;
    // A refinement's time means little if it gave up, which a negative count shows.
    if (problem.has("iter")) state.counters["iter"] = problem.array("iter").integers().front();
    for (const auto& [name, count] : solver->counters()) {
      state.counters[name] = static_cast<double>(count);
    }
  }

  HostBuffers host_buffers_;
  std::any problem_;  // the latest one, which the next contender may share
  std::string problem_key_;
  int failures_ = 0;
};

bool run_selected_trials() {
  Runner runner;
  for (const auto& [name, value] : describe_environment()) benchmark::AddCustomContext(name, value);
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
