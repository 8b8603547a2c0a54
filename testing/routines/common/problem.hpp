// A call with its inputs and operands, that can be made again and again, and the check of its
// result.
#pragma once

#include "routines/common/catalogue.hpp"
#include "routines/common/placed_operand.hpp"

namespace tephra::catalogue {

// The inputs of a call.
struct Inputs {
  Source first = {};                 // each later member of a batch has the next seeds
  Index distinct = 3;                // member i repeats member i mod distinct
  std::map<Index, Edit> edits = {};  // of single members' matrices
};

struct Verdict {
  Ratios ratios;  // the worst of each
  Index worst_member = 0;
  Index failures = 0;         // members whose info is not 0
  std::string damage;         // names an operand that changed where it must not, or is empty
  bool repeats_agree = true;  // members with the same input have the same output, bit for bit

  double worst() const;
  bool passes(double limit = support::ratio_limit) const;
};

// Error codes, or 0.
struct Codes {
  Index returned = 0;  // by the routine; the reported one if it returns none
  Index reported = 0;  // to magma_release_errors, with its line in magma_last_error
};

// It needs magma_init, and may outlive it if the next has the same devices.
class Problem {
 public:
  explicit Problem(const Call& call, const Layout& layout = {}, const Inputs& inputs = {});
  Problem(Problem&&) = default;
  Problem& operator=(Problem&&) = default;

  const Call& call() const { return call_; }
  Call call(Index member) const { return call_.member(member % kinds_); }

  // Those of member 0 come first, and info is the last.
  const std::vector<PlacedOperand>& operands() const { return operands_; }

  // Other inputs, for the same addresses.
  void generate(const Inputs& inputs);
  const Values& input(Index member = 0) const { return inputs_.at(input_of_.at(member)); }

  // Gives the operands their first values. Only a guarded load can be checked.
  void load(bool guarded = true);

  Places places(magma_queue_t queue = nullptr) const;
  std::vector<Argument> arguments(magma_queue_t queue = nullptr) const;

  // These wait only if the routine does. `attempt` keeps errors off stderr, and does not use the
  // heap. `run` turns them into an Error.
  Codes attempt(const std::vector<Argument>& arguments);
  void run(const std::vector<Argument>& arguments);
  void run(magma_queue_t queue = nullptr) { run(arguments(queue)); }

  // Waits for the queue and copies the operands to the host, for all that follows.
  void fetch(magma_queue_t queue = nullptr);
  void fetch_info();     // alone
  void forget_result();  // which frees those copies

  // The result is valid until the next load or fetch. `check` may put it into LAPACK's form, after
  // which another check needs another run.
  Values result(Index member = 0) const;
  Verdict check() const;
  std::string damage() const;  // as in a Verdict
  bool is_untouched() const;
  Index first_info() const;  // that is not 0, if there is one
  bool has_same_result(Index member, const Problem& other, Index other_member) const;

  // Loads, runs, fetches and checks.
  Verdict solve(magma_queue_t queue = nullptr);

  // What LAPACK or BLAS makes of a member's input, if the CPU has the routine. The time of the call
  // is added to `seconds`.
  std::optional<Values> run_on_cpu(Index member, double& seconds) const;

 private:
  void place_operands(const Call& call, Index members);
  void place_lists();

  // Operand `at` of a member, which is number member / kinds_ there.
  const PlacedOperand& placed(Index member, std::size_t at) const {
    return operands_[member % kinds_ * operands_each_ + at];
  }

  Call call_;
  Layout layout_;

  // A batch of varying size is several batches of one size each, whose members take turns.
  Index kinds_ = 1;
  std::size_t operands_each_ = 0;
  Arrays lists_;  // of all members' addresses, sizes and leading dimensions
  std::vector<PlacedOperand> operands_;
  std::vector<Source> sources_;
  std::vector<Values> inputs_;
  std::vector<Index> input_of_;
  std::vector<Index> infos_;
  Number returned_;
};

}  // namespace tephra::catalogue
