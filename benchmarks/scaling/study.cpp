#include "scaling/study.hpp"

#include <iomanip>
#include <set>

#include "contenders.hpp"
#include "library/library.hpp"
#include "restart.hpp"
#include "scaling/distributed_solver.hpp"
#include "scaling/recorder.hpp"

namespace tephra::bench {
namespace {

const DeviceProperties& device_at(int index) {
  return api::Library::get().devices().at(index)->properties();
}

bool runs_on_host() { return device_at(0).backend == Backend::host; }

// A value of MAGMA_DEVICES.
std::string copies_of_first_device(int count) {
  if (runs_on_host()) return concat("host:", count);
  std::string list = concat("cuda:", device_at(0).ordinal);
  for (int copy = 1; copy < count; ++copy) list += concat(',', device_at(0).ordinal);
  return list;
}

std::optional<std::string> sharing_note(int devices) {
  if (devices == 1) return "Only one device is used, so no work is shared.";
  std::set<int> cards;
  for (int index = 0; index < devices; ++index) cards.insert(device_at(index).ordinal);
  if (!runs_on_host() && std::ssize(cards) == devices) return std::nullopt;
  const std::string shared = runs_on_host()      ? "the host's CPU"
                             : cards.size() == 1 ? "one card"
                                                 : concat(cards.size(), " cards");
  return concat("These ", devices, " logical devices share ", shared,
                ", so the times are not a measurement of ", devices,
                " cards, and a device's busy time includes waiting for the others.");
}

// `alone` holds the operations' own times.
std::optional<std::string> size_note(const Study& study, const Schedule& alone) {
  const int devices = alone.devices;
  const std::string too_small =
      concat("The problem is too small to gain from ", devices, " devices: ");
  const Index blocks = ceil_div(study.n, study.block);
  if (blocks < devices) {
    return concat(too_small, "it has ", blocks, blocks == 1 ? " block" : " blocks", " of ",
                  study.block, ", so some devices get none.");
  }
  double work_ms = 0;
  for (const Step& step : alone.steps) {
    if (step.kind == Step::Kind::compute) work_ms += 1e3 * step.seconds;
  }
  const double chain_ms = panel_chain_ms(alone);
  if (chain_ms <= work_ms / devices) return std::nullopt;
  constexpr double kLeastGain = 1.3;
  const std::string verdict =
      work_ms < kLeastGain * chain_ms
          ? too_small
          : concat("By the model, ", devices, " devices cannot gain more than ", std::fixed,
                   std::setprecision(1), work_ms / chain_ms, " times: ");
  return concat(verdict, std::fixed, std::setprecision(2), "the chain of panels takes ", chain_ms,
                " ms of the ", work_ms, " ms of work.");
}

template <Scalar T>
class Experiment {
 public:
  explicit Experiment(const Case& task) : problem_(task, open_machine<T>(Contender::tephra)) {}

  Study run(int devices, const Options& options) {
    const Case& task = problem_.task();
    Study study;
    study.routine = task.routine;
    study.precision = task.precision;
    study.n = task.n;
    study.block = distribution_of(task, 1).nb;
    study.repetitions = options.repetitions;
    if (const auto note = sharing_note(devices)) study.notes.push_back(*note);

    HostBuffers unused;
    const Measurement baseline =
        warm_and_measure(*make_solver(Contender::tephra, problem_, unused), study.repetitions);
    study.gpu_ms = 1e3 * baseline.seconds;
    study.gpu_residual = baseline.residual;
    for (int count = 1; count <= devices; ++count) {
      DistributedSolver<T> solver(problem_, count);
      study.measured.push_back(measure_devices(solver, study.repetitions));
      if (count > 1 && count == devices) judge_size(solver, study);
    }
    if (devices == 1) {
      // The schedule of a second device tells whether one would be worth having.
      const Restart logical("MAGMA_DEVICES", copies_of_first_device(2));
      DistributedSolver<T> solver(problem_, 2);
      warm_up(problem_, solver);
      judge_size(solver, study);
    }
    if (options.model) study.model = predict(*options.model);
    return study;
  }

 private:
  Measurement warm_and_measure(Solver<T>& solver, int repetitions) {
    warm_up(problem_, solver);
    return measure(problem_, solver, repetitions);
  }

  Schedule observe(DistributedSolver<T>& solver, Spans spans) {
    prepare(problem_, solver);
    Schedule schedule = record(solver.devices(), spans, [&] { solver.run(); });
    check(problem_, solver);
    return schedule;
  }

  void judge_size(DistributedSolver<T>& solver, Study& study) {
    if (const auto note = size_note(study, observe(solver, Spans::alone))) {
      study.notes.push_back(*note);
    }
  }

  DeviceRun measure_devices(DistributedSolver<T>& solver, int repetitions) {
    const Measurement timed = warm_and_measure(solver, repetitions);
    DeviceRun run{solver.devices(), 1e3 * timed.seconds, timed.residual, {}, {}};
    const Schedule schedule = observe(solver, Spans::overlapping);
    for (int device = 0; device < run.devices; ++device) {
      run.flop_shares.push_back(schedule.flop_share(device));
      run.busy_ms.push_back(1e3 * schedule.busy_seconds(device));
    }
    return run;
  }

  std::vector<ModelRun> predict(const ModelOptions& model) {
    const Restart logical("MAGMA_DEVICES", copies_of_first_device(model.cards.back()));
    const support::Setting direct("MAGMA_PEER",
                                  "auto");  // only direct transfers cross the model's links
    std::vector<ModelRun> runs;
    for (const int cards : model.cards) {
      DistributedSolver<T> solver(problem_, cards);
      warm_up(problem_, solver);
      const Schedule schedule = observe(solver, Spans::alone);
      for (const double link : model.links_gbs) {
        const Assumptions assumed{1e9 * link, 1e-6 * model.latency_us, 1e-6 * model.operation_us,
                                  1e-6 * model.event_us};
        runs.push_back({cards, link, simulate(schedule, assumed)});
      }
    }
    return runs;
  }

  Problem<T> problem_;
};

}  // namespace

std::vector<std::string> describe_devices(std::optional<int> wanted) {
  const auto present = std::min<Index>(std::ssize(api::Library::get().devices()), kMaxDevices);
  if (wanted > present) {
    throw Error(Status::not_found, "--ngpu asks for ", wanted.value_or(0),
                " devices, but MAGMA_DEVICES and this machine provide ", present,
                "; MAGMA_DEVICES=", copies_of_first_device(wanted.value_or(0)),
                " gives logical ones, and --model predicts separate cards");
  }
  std::vector<std::string> names;
  for (int index = 0; index < wanted.value_or(present); ++index) {
    const DeviceProperties& device = device_at(index);
    names.push_back(runs_on_host() ? concat(device.name, " (host)")
                                   : concat(device.name, " (cuda:", device.ordinal, ")"));
  }
  return names;
}

Study study_scaling(const std::string& routine, int devices, const Options& options) {
  // The problem lives on CUDA's current card, which a restart leaves as it is.
  support::require_success("magma_setdevice", magma_setdevice(0));
  const Index n = options.n.value_or(runs_on_host() ? 2048 : 16384);
  const Case task = case_of(routine, options.precision, {n, n});
#define STUDY(T) \
  if (task.precision == precision_letter<T>) return Experiment<T>(task).run(devices, options);
  TEPHRA_FOR_EACH_SCALAR(STUDY)
  throw Error(Status::illegal_value, "there is no precision ", task.precision);
}

}  // namespace tephra::bench
