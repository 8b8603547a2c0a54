// A call of any routine with its inputs, layout and settings, and what every one must satisfy.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <set>
#include <span>

#include "core/error.hpp"
#include "routines/common/problem.hpp"
#include "suites/library.hpp"

namespace tephra::catalogue {

// For GoogleTest, which would otherwise print the address.
inline void PrintTo(const Entry* entry, std::ostream* out) { *out << entry->name; }

}  // namespace tephra::catalogue

namespace tephra::suites {

using catalogue::Argument;
using catalogue::Arrangement;
using catalogue::Array;
using catalogue::Call;
using catalogue::call_of;
using catalogue::Edit;
using catalogue::Entry;
using catalogue::entry_named;
using catalogue::Home;
using catalogue::kPrecisions;
using catalogue::Number;
using catalogue::Problem;
using catalogue::Role;
using support::Kind;

struct Case {
  Call call;
  catalogue::Layout layout = {.gap = 1024};
  catalogue::Inputs inputs = {};
  Index nb = 0;            // MAGMA_NB, or 0 to leave it unset
  const char* panel = "";  // MAGMA_PANEL
  Placement placement = {};
  std::optional<Index> failures = 0;  // how many members have an info; none: any number

  const Entry& entry() const { return *call.entry; }
  support::Recipe& matrix() { return inputs.first.matrix; }

  // These give a changed copy.
  //
  // The matrix is rows x cols, or the nearest that the routine takes: a square one has the order
  // `cols`. `count` is the number of right-hand sides, or of the vectors that it is applied to.
  Case sized(Index rows, Index cols, Index count = 2) const;
  Case with_nb(Index forced) const;
  Case shifted(Index padding, Index offset = 0) const;  // from an aligned address
  Case edited(Edit edit) const;

  // The nearest to `recipe` that the routine is stable on. It follows `sized`.
  Case with_matrix(support::Recipe recipe) const;
};

std::ostream& operator<<(std::ostream& out, const Case& c);

// Sets the variables, and opens the library that the case needs. Threads may call it at once to
// repeat the settings of the last call.
void apply_settings(const Case& c);

// Applies the settings, and gives the case's problem, which is loaded.
Problem prepare(const Case& c);

// Every ratio passes, nothing else is written, and as many members as expected have an info.
testing::AssertionResult is_right(const Problem& problem, std::optional<Index> failures = 0);

// Both make the call, and expect that it leaves the current device and writes only its output.
Problem run(const Case& c, magma_queue_t queue = nullptr);
Problem run_unchecked(const Case& c, magma_queue_t queue = nullptr);

// Runs it, and expects this info of every member.
Problem expect_info(Case c, Index info);

// The kinds of entry point.
inline bool is_blas(const Entry& entry) { return entry.routine->role == Role::blas; }
inline bool is_queued(const Entry& entry) {
  // One that gives the host the info of a single matrix has finished by then.
  return entry.takes("queue") &&
         (is_blas(entry) || entry.takes("batchCount") || !entry.takes("info"));
}
inline bool is_factorization(const Entry& entry) {
  return entry.routine->role == Role::factorization;
}
inline bool factors(const Entry& entry) {
  return is_factorization(entry) || entry.routine->role == Role::driver;
}
inline bool chooses_panels(const Entry& entry) {
  return factors(entry) && entry.routine->has_cpu_panels;
}
inline bool lacks_pivots(const Entry& entry) { return entry.has_suffix("_nopiv"); }
inline Index count_matrices(const Entry& entry) {
  return std::ranges::count(entry.parameters, catalogue::Parameter::Kind::ld,
                            &catalogue::Parameter::kind);
}
bool takes_shape(const Entry& entry, Index rows, Index cols);

using Filter = std::function<bool(const Entry&)>;
std::vector<const Entry*> entries_where(const Filter& wanted);

// Of the entry points that have finished when they return.
std::vector<const Entry*> entries_at(Home home, const Filter& wanted = nullptr);

// For INSTANTIATE_TEST_SUITE_P.
using EntryTest = testing::TestWithParam<const Entry*>;
std::string name_of_entry(const testing::TestParamInfo<const Entry*>& info);

// For tests that sweep sizes, counts or matrices. What a routine ignores would make its cases
// repeat, so this `run` makes each only once in a test. It takes no case that is edited.
class SweepTest : public EntryTest {
 protected:
  SweepTest() { made_.clear(); }

  static const Entry& entry() { return *GetParam(); }
  static void run(const Case& c) {
    if (made_.insert(concat(c)).second) suites::run(c);
  }

 private:
  static inline std::set<std::string> made_;
};

// Every combination of the options and forms that it takes in this precision.
std::vector<Call> every_option(const Entry& entry, char precision);

// Every option in every precision and, if it factors, with each kind of panel. There are no sizes.
std::vector<Case> every_variant(const Entry& entry);

// The same of a factorization. Otherwise each option once, while the others take turns from call
// to call.
std::vector<Case> some_variants(const Entry& entry);

// All of them, or in the quick tier every third. Each call in a test starts one further on.
std::vector<Case> in_this_tier(std::vector<Case> cases);

// Every variant, dealt over the placements. Each option starts one placement further on.
std::vector<Case> placed_variants(const Entry& entry, std::span<const Placement> placements);

// Calls that take each main path of an entry point, on a matrix of about this shape: with its
// first options, with its last, and of a driver on a wide matrix. ngpu is 1.
std::vector<Call> typical_calls(const Entry& entry, Index longer, Index shorter);

// The input of such a call, which is well conditioned.
catalogue::Inputs benign_inputs(const Call& call, std::uint64_t seed = 1);

// The engine's output is the same everywhere, which the standard distributions' is not.
class Dice {
 public:
  explicit Dice(std::string_view seed = "");

  Index draw(Index least, Index most) {
    return least + static_cast<Index>(engine_() % (most - least + 1));
  }
  bool one_in(Index count) { return draw(1, count) == 1; }
  std::uint64_t seed() { return engine_(); }

  template <class Choices>
  auto pick(const Choices& choices) {
    return std::data(choices)[draw(0, std::ssize(choices) - 1)];
  }
  template <class Choice>
  Choice pick(std::initializer_list<Choice> choices) {
    return choices.begin()[draw(0, std::ssize(choices) - 1)];
  }

 private:
  std::mt19937 engine_;
};

}  // namespace tephra::suites

#define TEPHRA_FOR_ENTRIES(prefix, suite, ...) \
  INSTANTIATE_TEST_SUITE_P(prefix, suite, ::testing::ValuesIn(__VA_ARGS__), name_of_entry)
