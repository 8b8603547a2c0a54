#include "suites/case.hpp"

#include <cstdlib>

#include "unit/api/fixture.hpp"
#include "unit/support/tier.hpp"

namespace tephra::suites {
namespace {

// Leaves a variable that already has the value alone, so that concurrent callers only read.
void set_variable(const char* name, const std::string& value) {
  const char* now = std::getenv(name);
  if (now == nullptr || value != now) setenv(name, value.c_str(), 1);
}

// The variants of each combination of options.
std::vector<std::vector<Case>> variants_by_option(const Entry& entry) {
  std::map<std::string, std::vector<Case>> groups;
  for (const char precision : kPrecisions) {
    for (const Call& call : every_option(entry, precision)) {
      Case c{call};
      c.matrix().kind = catalogue::default_kind(entry);
      // A wrong entry of the solution would hide behind a dominant diagonal.
      if (entry.routine->positive_definite && !is_factorization(entry)) {
        c.matrix() = {.kind = Kind::conditioned, .condition = 10};
      }
      std::vector<Case>& group = groups[concat(call.options(), call.form)];
      for (const char* panel : {"cpu", "gpu"}) {
        c.panel = chooses_panels(entry) ? panel : "";
        group.push_back(c);
        // A _native routine must not follow the setting, so it gets only the contrary one.
        if (!chooses_panels(entry) || entry.has_suffix("_native")) break;
      }
    }
  }
  std::vector<std::vector<Case>> result;
  result.reserve(groups.size());
  for (auto& [options, group] : groups) result.push_back(std::move(group));
  return result;
}

// Starts anew in each test, so that a test that is run alone has the same cases.
class Turns {
 public:
  std::size_t next() {
    const testing::TestInfo* const test = testing::UnitTest::GetInstance()->current_test_info();
    turn_ = std::exchange(test_, test) == test ? turn_ + 1 : 0;
    return turn_;
  }

 private:
  const testing::TestInfo* test_ = nullptr;
  std::size_t turn_ = 0;
};

}  // namespace

Case Case::sized(Index rows, Index cols, Index count) const {
  Case c = *this;
  if (!call.takes("m")) rows = cols;
  if (rows < cols && (call.routine().needs_tall_matrix || call.takes("side")))
    std::swap(rows, cols);
  c.call.m = rows;
  c.call.n = cols;
  c.call.k = std::min(rows, cols);
  c.call.nrhs = count;
  if (call.takes("side")) {
    // Q has the longer order. A triangle has the shorter, and the longer is the number of vectors.
    c.call.m = call.takes("k") ? rows : cols;
    c.call.n = call.takes("k") || rows == cols ? count : rows;
    if (call.side == Side::right) std::swap(c.call.m, c.call.n);
  }
  return c;
}

Case Case::with_nb(Index forced) const {
  Case c = *this;
  c.nb = forced;
  return c;
}

Case Case::shifted(Index padding, Index offset) const {
  Case c = *this;
  c.layout.padding = padding;
  c.layout.gap += offset;
  return c;
}

Case Case::edited(Edit edit) const {
  Case c = *this;
  c.inputs.first.edit = std::move(edit);
  return c;
}

Case Case::with_matrix(support::Recipe recipe) const {
  if (call.routine().positive_definite || lacks_pivots(entry())) {
    // Without pivots, only a matrix that is safely definite or dominant has stable factors.
    recipe.positive_definite = call.m == call.n;
    if (call.m != call.n || recipe.kind == Kind::rank_deficient) recipe.kind = Kind::dominant;
    const bool single = catalogue::real_type(call.precision) == 's';
    if (recipe.kind == Kind::conditioned) {
      recipe.condition = std::min(
          recipe.condition, 1e-2 / (single ? support::epsilon<float> : support::epsilon<double>));
    }
  }
  if (!takes_condition(recipe.kind)) recipe.condition = 0;
  Case c = *this;
  c.matrix() = recipe;
  return c;
}

std::ostream& operator<<(std::ostream& out, const Case& c) {
  const support::Recipe& matrix = c.inputs.first.matrix;
  out << c.call << "; " << c.layout << "; " << name_of(matrix.kind) << ", seed " << matrix.seed
      << ", cond " << matrix.condition << "; MAGMA_NB " << c.nb << ", MAGMA_PANEL " << c.panel;
  return c.entry().home() == Home::device ? out : out << "; " << c.placement;
}

void apply_settings(const Case& c) {
  const int devices = c.placement.devices;
  set_variable("MAGMA_PANEL", c.panel);
  set_variable("MAGMA_NB", c.nb > 0 ? concat(c.nb) : "");
  set_variable("MAGMA_PEER", c.placement.peer ? "auto" : "off");
  // A routine that takes ngpu must not follow the setting, so it gets a contrary one.
  set_variable("MAGMA_NUM_GPUS", concat(c.call.takes("ngpu") ? devices % 2 + 1 : devices));
  const bool several = c.entry().home() != Home::device || devices > 1;
  Placement placement = c.placement;
  if (c.call.routine().in_core_only) placement.cap = 0;
  open_library(several ? Devices::eight : Devices::as_set,
               placement.cap_bytes(c.call.m, c.call.n, catalogue::bytes_of(c.call.precision)));
  magma_setdevice(several ? kCurrentOfSeveral : 0);
}

Problem prepare(const Case& c) {
  apply_settings(c);
  Call call = c.call;
  call.ngpu = c.placement.devices;
  // The full check of a larger matrix would cost several times its factorization.
  if (is_factorization(c.entry()) && !call.is_batched() && std::max(call.m, call.n) > 130) {
    call.method = support::Method::sampled;
  }
  catalogue::Layout layout = c.layout;
  layout.pinned = layout.pinned || c.placement.pinned;
  Problem problem(call, layout, c.inputs);
  problem.load();
  return problem;
}

testing::AssertionResult is_right(const Problem& problem, std::optional<Index> failures) {
  const Call& call = problem.call();
  const catalogue::Verdict verdict = problem.check();
  if (!verdict.damage.empty()) {
    return testing::AssertionFailure() << "a stray write in or around " << verdict.damage;
  }
  const auto own_limit = call.routine().test_limit;
  if (!verdict.passes(own_limit != nullptr ? own_limit(call) : support::ratio_limit)) {
    return testing::AssertionFailure()
           << "ratios " << testing::PrintToString(verdict.ratios) << ", the worst in member "
           << verdict.worst_member << ", whose info is "
           << problem.result(verdict.worst_member).info;
  }
  if (failures && verdict.failures != *failures) {
    return testing::AssertionFailure() << verdict.failures << " members have an info, not "
                                       << *failures << "; the first is " << problem.first_info();
  }
  // cuBLAS does not promise this of its batches.
  if (!verdict.repeats_agree && !is_blas(*call.entry) && magma_getdevice_arch() != 0) {
    return testing::AssertionFailure() << "equal members have results that differ in some bit";
  }
  return testing::AssertionSuccess();
}

namespace {

Problem make_call(const Case& c, magma_queue_t queue) try {
  Problem problem = prepare(c);
  const magma_device_t current = test::current_device();
  problem.run(queue);
  EXPECT_EQ(test::current_device(), current) << c;
  problem.fetch(queue);
  return problem;
} catch (const Error& error) {
  throw Error(error.status(), error.what(), ", in ", c);
}

}  // namespace

Problem run_unchecked(const Case& c, magma_queue_t queue) {
  Problem problem = make_call(c, queue);
  EXPECT_EQ(problem.damage(), "") << c;
  return problem;
}

Problem run(const Case& c, magma_queue_t queue) {
  Problem problem = make_call(c, queue);
  EXPECT_TRUE(is_right(problem, c.failures)) << c;
  return problem;
}

Problem expect_info(Case c, Index info) {
  c.failures = info != 0 ? c.call.members() : 0;
  Problem problem = run(c);
  EXPECT_EQ(problem.first_info(), info) << c;
  return problem;
}

bool takes_shape(const Entry& entry, Index rows, Index cols) {
  return entry.takes("m") ? rows >= cols || !entry.routine->needs_tall_matrix : rows == cols;
}

std::vector<const Entry*> entries_where(const Filter& wanted) {
  std::vector<const Entry*> entries = catalogue::all_entries();
  std::erase_if(entries,
                [&](const Entry* entry) { return entry->repeats_others || !wanted(*entry); });
  return entries;
}

std::vector<const Entry*> entries_at(Home home, const Filter& wanted) {
  return entries_where([&](const Entry& entry) {
    return !is_queued(entry) && entry.home() == home && (!wanted || wanted(entry));
  });
}

std::string name_of_entry(const testing::TestParamInfo<const Entry*>& info) {
  return info.param->name;
}

std::vector<Call> every_option(const Entry& entry, char precision) {
  std::vector<Call> calls;
  for (int form = 0; form < entry.routine->forms && entry.in(precision); ++form) {
    calls.emplace_back(call_of(entry, precision)).form = form;
  }
  for (const char* option : catalogue::kOptions) {
    if (!entry.takes(option)) continue;
    for (Call call : std::exchange(calls, {})) {
      for (const char letter : call.letters(option)) {
        call.set(option, letter);
        calls.push_back(call);
      }
    }
  }
  if (const auto is_worth_testing = entry.routine->is_worth_testing) {
    std::erase_if(calls, std::not_fn(is_worth_testing));
  }
  return calls;
}

std::vector<Case> every_variant(const Entry& entry) {
  std::vector<Case> cases;
  for (const auto& group : variants_by_option(entry))
    cases.insert(cases.end(), group.begin(), group.end());
  return cases;
}

std::vector<Case> in_this_tier(std::vector<Case> cases) {
  if (!test::is_quick_tier() || cases.size() < 3) return cases;
  static Turns turns;
  std::vector<Case> some;
  for (std::size_t i = turns.next() % 3; i < cases.size(); i += 3) some.push_back(cases[i]);
  return some;
}

std::vector<Case> some_variants(const Entry& entry) {
  if (is_factorization(entry)) return in_this_tier(every_variant(entry));
  static Turns turns;
  std::vector<Case> cases;
  for (std::size_t turn = 3 * turns.next(); const auto& group : variants_by_option(entry)) {
    cases.push_back(group[turn++ % group.size()]);
  }
  return cases;
}

std::vector<Case> placed_variants(const Entry& entry, std::span<const Placement> placements) {
  std::vector<Case> cases;
  for (std::size_t first = entry.name.size(); const auto& group : variants_by_option(entry)) {
    for (std::size_t i = 0; i < group.size(); ++i) {
#ifdef __SANITIZE_ADDRESS__
      // Restarts and threads are slow here. A period of 5 mixes precisions, panels and placements.
      if ((first + i) % 5 >= 2) continue;
#endif
      cases.emplace_back(group[i]).placement = placements[(first + i) % placements.size()];
    }
    ++first;
  }
  return cases;
}

std::vector<Call> typical_calls(const Entry& entry, Index longer, Index shorter) {
  const std::vector<Call> options = every_option(entry, entry.widest());
  std::vector<Call> calls{Case{options.front()}.sized(longer, shorter).call};
  if (options.front().options() != options.back().options()) {
    calls.push_back(Case{options.back()}.sized(longer, shorter).call);
  }
  if (entry.routine->role == Role::driver && takes_shape(entry, 1, 2)) {
    calls.push_back(Case{options.front()}.sized(shorter, longer).call);
  }
  return calls;
}

catalogue::Inputs benign_inputs(const Call& call, std::uint64_t seed) {
  return {{{lacks_pivots(*call.entry) ? Kind::dominant : Kind::conditioned, seed, 4}}};
}

Dice::Dice(std::string_view seed) {
  std::seed_seq sequence(seed.begin(), seed.end());
  engine_.seed(sequence);
}

}  // namespace tephra::suites
