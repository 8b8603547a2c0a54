// Fails the k-th operation of each kind in each driver, for every k until a call meets no fault.
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "api/library.hpp"
#include "injection.hpp"
#include "support/batch_problem.hpp"
#include "support/check.hpp"
#include "unit/api/fixture.hpp"
#include "unit/support/trial.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "cuda_faults.hpp"
#endif

namespace tephra::test {
namespace {

using support::Solver;
using support::SolverCall;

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

struct Case {
  Subject subject;
  const char* nb = "2";
  const char* panel = "gpu";
  bool peer = true;
  bool out_of_core = false;
  int turn = 0;  // where its samples start
};

std::ostream& operator<<(std::ostream& out, const Case& test) {
  return out << test.subject << '_' << test.panel << "_panel" << (test.peer ? "" : "_no_peer")
             << (test.out_of_core ? "_out_of_core" : "");
}

// The factorization within a subject.
std::optional<Factorization> factorization_of(const Subject& subject) {
  const auto* how = std::get_if<SolverCall>(&subject.routine);
  if (how == nullptr) return std::get<Factorization>(subject.routine);
  if (how->is(Solver::gesv)) return Factorization::getrf;
  if (how->is(Solver::posv)) return Factorization::potrf_lower;
  if (how->is(Solver::gels)) return Factorization::geqrf2;
  return std::nullopt;
}

// The precisions take turns, since they share their code.
std::vector<Case> every_case() {
  std::vector<Case> cases;
  const auto add = [&](Home home, int devices, Index order, Case test) {
    for (const Subject& subject : subjects_at(home, devices)) {
      if (test.out_of_core && !factorization_of(subject)) continue;
      for (const char* panel : {"gpu", "cpu"}) {
        test.turn = static_cast<int>(cases.size());
        test.panel = panel;
        test.subject = subject;
        // In another precision so small a matrix would take less room than its slabs.
        test.subject.precision = test.out_of_core ? 'z' : "sdcz"[test.turn % 5 % 4];
        test.subject.shorter = order;
        test.subject.longer = order + 1;
        cases.push_back(test);
        if (!factorization_of(subject)) break;
      }
    }
  };
  add(Home::device, 1, 5, {});
  add(Home::distributed, 2, 5, {});
  add(Home::distributed, 2, 3, {.subject = {}, .peer = false});
  add(Home::pageable, 1, 5, {});
  add(Home::pinned, 2, 5, {.subject = {}, .nb = "4"});  // mostly too small for feeders
  add(Home::pageable, 1, 8, {.subject = {}, .out_of_core = true});
  return cases;
}

struct Outcome {
  const char* phrase = nullptr;  // null if the call met no fault
  bool failed = false;           // by its return value and info
  magma_int_t code = 0;          // that it reported
};

Outcome call_with(Trial& trial, Fault fault, long k, Span span) {
  Outcome outcome;
  magma_hold_errors();
  const Injection injection(fault, k, span);
  try {
    trial.call();
  } catch (const std::exception&) {
    outcome.failed = true;
  }
  outcome.phrase = injection.phrase();
  outcome.code = magma_release_errors();
  return outcome;
}

bool says_nothing_was_written(magma_int_t code) {
  return code == MAGMA_ERR_DEVICE_ALLOC || code == MAGMA_ERR_HOST_ALLOC;
}

void expect_explained(Trial& trial, Fault fault, const Outcome& outcome) {
  if (outcome.code == 0) {
    if (fault == Fault::heap && outcome.failed) return;  // the fault was in the test's own code
    EXPECT_EQ(fault, Fault::memory) << "only these are tried again, so the failure was lost";
    EXPECT_TRUE(!outcome.failed && trial.is_solved());
    return;
  }
  EXPECT_TRUE(outcome.failed) << "the failure was reported and not returned";
  EXPECT_TRUE(mentions(magma_last_error(), {"magma_", outcome.phrase}));
  if (says_nothing_was_written(outcome.code)) {
    EXPECT_TRUE(trial.is_untouched()) << magma_last_error();
  } else {
    EXPECT_EQ(outcome.code, MAGMA_ERR_UNKNOWN) << magma_last_error();
    EXPECT_TRUE(fault != Fault::memory && fault != Fault::queue) << magma_last_error();
  }
}

enum class Start { cold, warm };

class Sweeper {
 public:
  explicit Sweeper(const Case& test)
      : test_(test),
        devices_("MAGMA_DEVICES", logical_devices(test.subject.devices).c_str()),
        count_("MAGMA_NUM_GPUS", concat(test.subject.devices).c_str()),
        nb_("MAGMA_NB", test.nb),
        panel_("MAGMA_PANEL", test.panel),
        peer_("MAGMA_PEER", test.peer ? "auto" : "off") {
    if (test.out_of_core) {
      cap_.set(concat(too_little_for_the_matrix()).c_str());
      library_.emplace();
    }
    trial_ = Trial::of(test.subject);
    EXPECT_TRUE(trial_->succeeds()) << "without a fault";
    // One device outlives the library, to free the program's memory, and keeps its default queue.
    library_.reset();
    closed_ = holdings();
    library_.emplace();
    EXPECT_TRUE(trial_->succeeds()) << "without a fault";
  }

  bool on_gpu() const { return magma_getdevice_arch() != 0; }

  // Takes every `stride`-th k, and returns how many calls met a fault.
  long sweep(Fault fault, Start start, int stride = 1, Span span = Span::once) {
    long met = 0;
    for (long k = 1 + test_.turn % stride; !testing::Test::HasFailure(); k += stride, ++met) {
      const std::string run = concat(test_, start == Start::cold ? ", cold, " : ", warm, ", fault,
                                     " fault ", k, span == Span::onward ? " and later ones" : "");
      SCOPED_TRACE(run);
      const Watchdog watchdog(run);
      if (start == Start::cold) restart();
      trial_->load();
      const Outcome outcome = call_with(*trial_, fault, k, span);
      if (outcome.phrase == nullptr) {
        EXPECT_TRUE(!outcome.failed && trial_->is_solved()) << "without a fault";
        break;
      }
      expect_explained(*trial_, fault, outcome);
      EXPECT_TRUE(trial_->succeeds()) << "the next call";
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
    const auto* how = std::get_if<SolverCall>(&test_.subject.routine);
    Subject factors = test_.subject;
    factors.routine = factorization_of(factors).value_or(Factorization::getrf);
    if (how != nullptr && how->square()) factors.longer = factors.shorter;
    EXPECT_TRUE(Trial::of(factors)->succeeds());
    api::Library& library = api::Library::get();
    const auto in_core =
        static_cast<Index>(library.pool(library.current()).device_workspace_bytes());
    // QR's workspace is so large a share of this that gels would find room for B in it.
    return how != nullptr && how->is(Solver::gels) ? in_core * 3 / 4 : in_core - 1;
  }

  Case test_;
  Setting devices_, count_, nb_, panel_, peer_;
  Setting cap_{"MAGMA_DEVICE_MEMORY", nullptr};
  std::optional<Initialized> library_{std::in_place};
  std::unique_ptr<Trial> trial_;
  Holdings closed_{};
};

// Every k of each fault from the start that is likeliest to meet it, and a sample of the rest.
void sweep_all(const Case& test, int stride) {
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

// A solver has one kind of panel here, since its factorization is swept with both.
std::vector<Case> usual_cases() {
  std::vector<Case> cases = every_case();
  std::erase_if(cases, [](const Case& test) {
#ifdef __SANITIZE_ADDRESS__
    if (test.turn % 3 != 0) return true;  // threads start slowly here
#endif
    const int second = std::string_view(test.panel) == "cpu" ? 1 : 0;
    return std::holds_alternative<SolverCall>(test.subject.routine) &&
           factorization_of(test.subject) && (test.turn - second) / 2 % 2 == second;
  });
  return cases;
}

class Sweep : public testing::TestWithParam<Case> {};
INSTANTIATE_TEST_SUITE_P(, Sweep, testing::ValuesIn(usual_cases()),
                         testing::PrintToStringParamName());

TEST_P(Sweep, ExplainsEachFaultAndRecovers) { sweep_all(GetParam(), 23); }

// Takes minutes. --gtest_also_run_disabled_tests runs it.
TEST(Faults, DISABLED_SweepWithNothingSampled) {
  for (const Case& test : every_case()) sweep_all(test, 1);
}

// gels scales such a matrix before it asks for the workspace of its factorization.
TEST(Faults, ARescaledMatrixIsRestoredWhenMemoryIsShort) {
  for (const Home home : {Home::device, Home::pageable}) {
    const SolverCall gels{Solver::gels, home == Home::device ? Space::device : Space::host};
    Sweeper sweeper(
        Case{{.routine = gels, .home = home, .longer = 6, .shorter = 5, .magnitude = 1e296}});
    EXPECT_GT(sweeper.sweep(Fault::memory, Start::cold, 1, Span::onward), 0);
    if (!sweeper.on_gpu()) sweeper.sweep(Fault::heap, Start::warm, 1, Span::onward);
  }
}

TEST(Faults, ABatchedCallNeedsNoMemoryAndReportsEachFailedLaunch) {
  using enum support::BatchRoutine;
  const Setting nb("MAGMA_NB", "2");
  const Initialized library;
  for (const auto routine : {gesv, getri, posv, geqrf, geqrs, trsm}) {
    const support::BatchCall call{routine, 'd', 5, 5, 2, 3};
    support::BatchProblem problem(call, {}, {});
    const auto call_under = [&](Fault fault, long k) {
      problem.load();
      const Injection injection(fault, k);
      const Index code = call_batched(call, problem.arrays(), nullptr);
      const char* const phrase = injection.phrase();
      EXPECT_EQ(code, phrase != nullptr ? MAGMA_ERR_UNKNOWN : 0) << call << ", fault " << k;
      EXPECT_TRUE(phrase == nullptr || mentions(magma_last_error(), {"_batched: ", phrase}));
      return phrase != nullptr;
    };
    long k = 1;
    while (call_under(Fault::launch, k)) ++k;
    EXPECT_GT(k, 1) << call;
    EXPECT_FALSE(call_under(Fault::memory, 1)) << call;
    problem.fetch(nullptr);
    EXPECT_TRUE(support::passes(problem.check().worst())) << call;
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
}  // namespace tephra::test
