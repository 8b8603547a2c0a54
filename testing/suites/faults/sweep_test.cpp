// Fails the k-th operation of each kind in each routine, for every k until a call meets no fault.
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "injection.hpp"
#include "library/library.hpp"
#include "suites/case.hpp"
#include "support/scaling.hpp"
#include "unit/api/fixture.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "cuda_faults.hpp"
#endif

namespace tephra::suites {
namespace {

using namespace test;

// Ends the program, naming the run, if that hangs.
class Watchdog {
 public:
  explicit Watchdog(const std::string& run) {
    std::snprintf(message_.data(), message_.size(), "This run hangs: %s\n", run.c_str());
    std::signal(SIGALRM, [](int /*signal*/) {
      std::ignore = write(STDERR_FILENO, message_.data(), std::strlen(message_.data()));
      _exit(EXIT_FAILURE);
    });
    alarm(60);
  }
  Watchdog(const Watchdog&) = delete;
  Watchdog& operator=(const Watchdog&) = delete;
  ~Watchdog() { alarm(0); }

 private:
  static inline std::array<char, 256> message_{};
};

struct Subject {
  Call call;
  int devices = 1;
  bool pinned = false;
  const char* nb = "2";
  const char* panel = "gpu";
  bool peer = true;
  bool out_of_core = false;
  int turn = 0;  // where its samples start
  Edit edit = nullptr;
};

std::ostream& operator<<(std::ostream& out, const Subject& test) {
  const std::string function = test.call.function();
  return out << function.substr(function.find('_') + 1) << '_' << test.turn << "_on_"
             << test.devices << (test.pinned ? "_pinned_" : "_") << test.panel << "_panel"
             << (test.peer ? "" : "_no_peer") << (test.out_of_core ? "_out_of_core" : "");
}

// The precisions take turns, since they share their code.
std::vector<Subject> every_subject() {
  std::vector<Subject> subjects;
  const auto add = [&](Home home, Index order, Subject test) {
    for (const Entry* entry : entries_at(home)) {
      if (test.out_of_core && (!factors(*entry) || entry->routine->in_core_only)) continue;
      // A factorization of a host matrix has one form for one device, and one for several.
      if (home == Home::host && is_factorization(*entry) &&
          entry->takes("ngpu") != (test.devices > 1))
        continue;
      for (const Call& call : typical_calls(*entry, order + 1, order)) {
        for (const char* panel : {"gpu", "cpu"}) {
          test.turn = static_cast<int>(subjects.size());
          test.panel = panel;
          test.call = call;
          test.call.ngpu = test.devices;
          // In another precision so small a matrix would take less room than its slabs.
          test.call.precision = entry->nearest(test.out_of_core ? 'z' : "sdcz"[test.turn % 5 % 4]);
          subjects.push_back(test);
          if (!chooses_panels(*entry) || entry->has_suffix("_native")) break;
        }
      }
    }
  };
  add(Home::device, 5, {});
  add(Home::distributed, 5, {.call = {}, .devices = 2});
  add(Home::distributed, 3, {.call = {}, .devices = 2, .peer = false});
  add(Home::host, 5, {});
  add(Home::host, 5,
      {.call = {}, .devices = 2, .pinned = true, .nb = "4"});  // mostly too small for feeders
  add(Home::host, 8, {.call = {}, .out_of_core = true});
  return subjects;
}

struct Outcome {
  const char* phrase = nullptr;  // null if the call met no fault
  catalogue::Codes codes;
};

Outcome call_with(Problem& problem, Fault fault, long k, Span span = Span::once) {
  const std::vector<Argument> arguments = problem.arguments();
  const Injection injection(fault, k, span);
  const catalogue::Codes codes = problem.attempt(arguments);
  return {injection.phrase(), codes};
}

testing::AssertionResult is_solved(Problem& problem, const Outcome& outcome) {
  if (outcome.codes.returned != 0) return testing::AssertionFailure() << magma_last_error();
  problem.fetch();
  return is_right(problem);
}

bool says_nothing_was_written(Index code) {
  return code == MAGMA_ERR_DEVICE_ALLOC || code == MAGMA_ERR_HOST_ALLOC;
}

void expect_explained(Problem& problem, Fault fault, const Outcome& outcome) {
  const auto [returned, reported] = outcome.codes;
  EXPECT_EQ(returned, reported) << "the failure was not both reported and returned";
  if (reported == 0) {
    EXPECT_EQ(fault, Fault::memory) << "only these are tried again, so the failure was lost";
    EXPECT_TRUE(is_solved(problem, outcome));
    return;
  }
  const std::string line = magma_last_error();
  EXPECT_TRUE(mentions(line, {"magma_", outcome.phrase}));
  problem.fetch_info();
  EXPECT_EQ(problem.first_info(), returned) << line;
  if (says_nothing_was_written(reported)) {
    problem.fetch();
    EXPECT_TRUE(problem.is_untouched()) << line;
  } else {
    EXPECT_EQ(reported, MAGMA_ERR_UNKNOWN) << line;
    EXPECT_TRUE(fault != Fault::memory && fault != Fault::queue) << line;
  }
}

enum class Start { cold, warm };

class Sweeper {
 public:
  explicit Sweeper(const Subject& test)
      : test_(test),
        devices_("MAGMA_DEVICES", logical_devices(test.devices).c_str()),
        count_("MAGMA_NUM_GPUS", concat(test.devices).c_str()),
        nb_("MAGMA_NB", test.nb),
        panel_("MAGMA_PANEL", test.panel),
        peer_("MAGMA_PEER", test.peer ? "auto" : "off") {
    if (test.out_of_core) {
      cap_.set(concat(too_little_for_the_matrix()).c_str());
      library_.emplace();
    }
    catalogue::Inputs inputs = benign_inputs(test.call);
    inputs.first.edit = test.edit;
    problem_ = std::make_unique<Problem>(
        test.call, catalogue::Layout{.padding = 1, .pinned = test.pinned}, inputs);
    EXPECT_TRUE(problem_->solve().passes()) << "without a fault";
    // One device outlives the library, to free the program's memory, and keeps its default queue.
    library_.reset();
    closed_ = holdings();
    library_.emplace();
    EXPECT_TRUE(problem_->solve().passes()) << "without a fault";
  }

  bool on_gpu() const { return magma_getdevice_arch() != 0; }

  // Takes every `stride`-th k, and returns how many calls met a fault.
  long sweep(Fault fault, Start start, int stride = 1, Span span = Span::once) {
    long met = 0;
    for (long k = 1 + test_.turn % stride; !testing::Test::HasFailure(); k += stride, ++met) {
      const std::string run =
          concat(test_, ", ", test_.call, start == Start::cold ? ", cold, " : ", warm, ", fault,
                 " fault ", k, span == Span::onward ? " and later ones" : "");
      SCOPED_TRACE(run);
      const Watchdog watchdog(run);
      if (start == Start::cold) restart();
      problem_->load();
      const Outcome outcome = call_with(*problem_, fault, k, span);
      if (outcome.phrase == nullptr) {
        EXPECT_TRUE(is_solved(*problem_, outcome)) << "without a fault";
        break;
      }
      expect_explained(*problem_, fault, outcome);
      EXPECT_TRUE(problem_->solve().passes()) << "the next call";
    }
    return met;
  }

  void restart() {
    library_.reset();
    EXPECT_EQ(holdings(), closed_) << "allocations, streams, events, cuBLAS handles and threads";
    library_.emplace();
  }

 private:
  Index too_little_for_the_matrix() const {
    const Call& call = test_.call;
    const char* const within = call.routine().factorization;
    const Call factoring =
        within == nullptr
            ? call
            : call_of(within, call.precision, std::max(call.m, call.n), std::min(call.m, call.n));
    EXPECT_TRUE(Problem(factoring, {}, benign_inputs(factoring)).solve().passes());
    api::Library& library = api::Library::get();
    const auto in_core =
        static_cast<Index>(library.pool(library.current()).device_workspace_bytes());
    // QR's workspace is so large a share of this that gels would find room for B in it.
    return within != nullptr && call.takes("m") ? in_core * 3 / 4 : in_core - 1;
  }

  Subject test_;
  Setting devices_, count_, nb_, panel_, peer_;
  Setting cap_{"MAGMA_DEVICE_MEMORY", nullptr};
  std::optional<Initialized> library_{std::in_place};
  std::unique_ptr<Problem> problem_;
  Holdings closed_{};
};

// Every k of each fault from the start that is likeliest to meet it, and a sample of the rest.
void sweep_all(const Subject& test, int stride) {
  Sweeper sweeper(test);
  for (const Start start : {Start::cold, Start::warm}) {
    sweeper.sweep(Fault::memory, start, 1, Span::onward);
    sweeper.sweep(Fault::memory, start, std::min(stride, 4));
  }
  EXPECT_GT(sweeper.sweep(Fault::queue, Start::cold), 0);
  EXPECT_EQ(sweeper.sweep(Fault::queue, Start::warm), 0);
  sweeper.sweep(Fault::copy, Start::warm);
  EXPECT_GT(sweeper.sweep(Fault::launch, Start::warm), 0);

  for (const Fault fault : {Fault::copy, Fault::launch}) sweeper.sweep(fault, Start::cold, stride);
  if (sweeper.on_gpu()) sweeper.sweep(Fault::event, Start::cold, std::min(stride, 8));
  for (const Start start : {Start::cold, Start::warm}) {
    if (stride > 1 && (start == Start::cold) == (test.turn % 2 == 0)) continue;
    sweeper.sweep(Fault::order, start, stride);
    sweeper.sweep(Fault::late, start, sweeper.on_gpu() ? std::min(stride, 8) : stride);
    if (sweeper.on_gpu()) continue;
    for (const Span span : {Span::once, Span::onward}) {
      sweeper.sweep(Fault::heap, start, stride, span);
    }
  }
  sweeper.restart();
}

// A driver has one kind of panel here, since its factorization is swept with both.
std::vector<Subject> usual_subjects() {
  std::vector<Subject> subjects = every_subject();
  std::erase_if(subjects, [](const Subject& test) {
#ifdef __SANITIZE_ADDRESS__
    if (test.turn % 3 != 0) return true;  // threads start slowly here
#endif
    const int second = std::string_view(test.panel) == "cpu" ? 1 : 0;
    return test.call.routine().role == Role::driver && chooses_panels(*test.call.entry) &&
           (test.turn - second) / 2 % 2 == second;
  });
  return subjects;
}

class Sweep : public testing::TestWithParam<Subject> {};
INSTANTIATE_TEST_SUITE_P(, Sweep, testing::ValuesIn(usual_subjects()),
                         testing::PrintToStringParamName());

TEST_P(Sweep, ExplainsEachFaultAndRecovers) { sweep_all(GetParam(), 23); }

// Takes minutes. --gtest_also_run_disabled_tests runs it.
TEST(Faults, DISABLED_SweepWithNothingSampled) {
  for (const Subject& test : every_subject()) sweep_all(test, 1);
}

// gels scales such a matrix before it factors it.
TEST(Faults, AMatrixIsNotRescaledWhenMemoryIsShort) {
  const Edit enlarge = [](HostView<Number> a) { support::scale<Number>(1e296, a); };
  for (const char* name : {"gels_gpu", "gels"}) {
    Sweeper sweeper({.call = Case{call_of(name)}.sized(6, 5).call, .edit = enlarge});
    EXPECT_GT(sweeper.sweep(Fault::queue, Start::cold), 0);
    EXPECT_GT(sweeper.sweep(Fault::memory, Start::cold, 1, Span::onward), 0);
    EXPECT_GT(sweeper.sweep(Fault::launch, Start::warm), 0);
    if (!sweeper.on_gpu()) sweeper.sweep(Fault::heap, Start::warm, 1, Span::onward);
  }
}

bool takes_workspace(const Entry& entry) {
  return is_queued(entry) && (entry.routine->queues_workspace || entry.waits_for_sizes());
}

class Queued : public EntryTest {};
TEPHRA_FOR_ENTRIES(, Queued, entries_where(is_queued));

TEST_P(Queued, ReportsEachFailedLaunchAndMostNeedNoMemory) {
  const Setting nb("MAGMA_NB", "2");
  const Initialized library;
  for (Call call : typical_calls(*GetParam(), 5, 5)) {
    call.batch = 3;
    Problem problem(call, {}, benign_inputs(call));
    ASSERT_TRUE(problem.solve().passes()) << call;
    const auto call_under = [&](Fault fault, long k) {
      problem.load();
      const Outcome outcome = call_with(problem, fault, k);
      EXPECT_EQ(outcome.codes.returned, outcome.phrase != nullptr ? MAGMA_ERR_UNKNOWN : 0)
          << call << ", fault " << k;
      EXPECT_TRUE(outcome.phrase == nullptr ||
                  mentions(magma_last_error(), {(call.function() + ": ").c_str(), outcome.phrase}));
      return outcome.phrase != nullptr;
    };
    long k = 1;
    while (call_under(Fault::launch, k)) ++k;
    // Not every routine of cuBLAS has a wrapper.
    EXPECT_TRUE(k > 1 || (is_blas(*GetParam()) && magma_getdevice_arch() != 0)) << call;
    if (!takes_workspace(*GetParam())) {
      EXPECT_FALSE(call_under(Fault::memory, 1)) << call;
    }
    problem.fetch();
    EXPECT_TRUE(is_right(problem)) << call;
  }
}

class QueuedWorkspace : public EntryTest {};
TEPHRA_FOR_ENTRIES(, QueuedWorkspace, entries_where(takes_workspace));

// Each attempt starts cold, so that it also makes the pool.
TEST_P(QueuedWorkspace, IsMissedBeforeAnyWriteAndNeverLeaked) {
  const Setting nb("MAGMA_NB", "2");
  std::optional<Initialized> library(std::in_place);
  Call call = typical_calls(*GetParam(), 5, 5).back();
  call.batch = 3;
  Problem problem(call, {}, benign_inputs(call));
  const auto restart = [&] {
    library.reset();
    const Holdings closed = holdings();
    library.emplace();
    return closed;
  };
  ASSERT_TRUE(problem.solve().passes());
  restart();
  ASSERT_TRUE(problem.solve().passes());
  const Holdings before = restart();
  for (long k = 1; !HasFailure(); ++k) {
    problem.load();
    const Outcome outcome = call_with(problem, Fault::memory, k);
    if (outcome.phrase == nullptr) {
      EXPECT_GT(k, 1);
      EXPECT_TRUE(is_solved(problem, outcome));
      break;
    }
    EXPECT_EQ(outcome.codes.returned, MAGMA_ERR_DEVICE_ALLOC) << "fault " << k;
    EXPECT_TRUE(mentions(magma_last_error(), {outcome.phrase}));
    problem.fetch();
    EXPECT_TRUE(problem.is_untouched());
    EXPECT_TRUE(problem.solve().passes()) << "the next call";
    EXPECT_EQ(restart(), before);
  }
}

// These routines return nothing.
template <class Call>
magma_int_t code_reported_by(Call&& call) {
  magma_hold_errors();
  call();
  return magma_release_errors();
}

TEST(Faults, AFillWhoseLaunchFailsSaysSo) {
  const Initialized library;
  const DeviceArray a({1, 2, 3, 4});
  const auto fill = [&] { magmablas_dlaset(MagmaFull, 2, 2, 7, 7, a.data(), 2, nullptr); };
  {
    const Injection injection(Fault::launch, 1);
    EXPECT_EQ(code_reported_by(fill), MAGMA_ERR_UNKNOWN);
  }
  EXPECT_TRUE(mentions(magma_last_error(), {"magmablas_dlaset", "fill", " failed"}));
  EXPECT_EQ(a.entries(), (std::vector<double>{1, 2, 3, 4}));
#ifdef MAGMA_HAVE_CUDA
  if (magma_getdevice_arch() != 0) {
    EXPECT_EQ(cudaGetLastError(), cudaSuccess) << "the program's next launch would get the blame";
  }
#endif
  EXPECT_EQ(code_reported_by(fill), MAGMA_SUCCESS);
  EXPECT_EQ(a.entries(), std::vector<double>(4, 7));
}

#ifdef MAGMA_HAVE_CUDA
TEST(Faults, EveryCallAfterAStickyErrorSaysToRestart) {
  std::optional<Initialized> library(std::in_place);
  if (magma_getdevice_arch() == 0) GTEST_SKIP() << "only a GPU has them";
  const DeviceArray a({4, 2, 2, 10});
  const auto expect_restart = [](auto call) {
    EXPECT_EQ(code_reported_by(call), MAGMA_ERR_UNKNOWN);
    const std::string cause = concat("CUDA error ", static_cast<int>(sticky_error.load()));
    EXPECT_TRUE(mentions(magma_last_error(), {cause.c_str(), "this process restarts"}));
  };
  double* const x = a.data();
  const auto multiply = [=] {
    magma_dgemm(MagmaNoTrans, MagmaNoTrans, 1, 1, 1, 1, x, 1, x, 1, 0, x + 1, 1, nullptr);
  };
  for (const int code : {700, 702, 710, 714, 715, 716, 717, 718, 719}) {
    // cuBLAS meets it in a product if it has a handle, and else in creating one.
    if (code % 2 == 0) multiply();
    sticky_error = static_cast<cudaError_t>(code);
    magma_int_t info = 0;
    void* memory = nullptr;
    expect_restart(multiply);
    expect_restart([&] { magma_dpotrf_gpu(MagmaLower, 2, x, 2, &info); });
    expect_restart([&] { magmablas_dlaset(MagmaFull, 2, 2, 0, 0, x, 2, nullptr); });
    expect_restart([&] { magma_malloc(&memory, 8); });
    expect_restart([] { magma_queue_sync(nullptr); });
    library.reset();
    expect_restart(magma_init);
    sticky_error = cudaSuccess;
    library.emplace();
  }
}

// Fortran callers and the LAPACK stand-in see nothing but info.
TEST(Faults, InfoIsSetThoughTheCheckOfItsAddressFails) {
  const Initialized library;
  if (magma_getdevice_arch() == 0) GTEST_SKIP() << "only a GPU can be lost";
  double a = 4;
  magma_int_t info = 0;
  pointer_query_error = cudaErrorIllegalAddress;
  EXPECT_EQ(code_reported_by([&] { magma_dpotrf(MagmaLower, 1, &a, 1, &info); }),
            MAGMA_ERR_UNKNOWN);
  pointer_query_error = cudaSuccess;
  EXPECT_EQ(info, MAGMA_ERR_UNKNOWN);
}
#endif

}  // namespace
}  // namespace tephra::suites
