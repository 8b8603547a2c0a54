// The flags that choose some of the eigenvalues: --fraction, --irange and --vrange.
#pragma once

#include <CLI/App.hpp>
#include <algorithm>

#include "core/error.hpp"
#include "tester/options.hpp"

namespace tephra::tester {

class SubsetFlags {
 public:
  void declare(CLI::App& app, const Program& program) {
    const bool applies = std::ranges::any_of(
        program.versions, [](const catalogue::Entry* entry) { return entry->takes("range"); });
    const auto add = [&](const char* name, auto& values, const char* meaning) {
      CLI::Option* const option = app.add_option(name, values, meaning)->delimiter(',');
      option->multi_option_policy(CLI::MultiOptionPolicy::TakeAll)->allow_extra_args(false);
      return applies ? option : option->group("");
    };
    auto* const fraction =
        add("--fraction", fraction_, "[from,]to: this share of the eigenvalues, from the lowest");
    auto* const indices = add("--irange", indices_, "il,iu: these eigenvalues, counted from 1");
    add("--vrange", bounds_, "vl,vu: the eigenvalues in (vl, vu]")->excludes(fraction, indices);
    indices->excludes(fraction);
    advice_ = applies ? "; --version chooses a routine that does" : "";
  }

  void apply(Call& call) {
    if (fraction_.empty() && indices_.empty() && bounds_.empty()) return;
    require(call.takes("range"), concat("--fraction, --irange and --vrange do not apply: ",
                                        call.name(), " finds no subset of eigenvalues", advice_));
    call.range = bounds_.empty() ? 'I' : 'V';
    if (!bounds_.empty()) {
      require(bounds_.size() == 2 && bounds_[0] < bounds_[1], "--vrange takes vl,vu with vl < vu");
      call.vl = bounds_[0];
      call.vu = bounds_[1];
    } else if (!indices_.empty()) {
      require(indices_.size() == 2 && indices_[0] >= 1 && indices_[0] <= indices_[1],
              "--irange takes il,iu with 1 <= il <= iu");
      call.indices = Range{indices_[0] - 1, indices_[1]};
    } else {
      call.fraction = {fraction_.size() > 1 ? fraction_.front() : 0, fraction_.back()};
      const auto [from, to] = call.fraction;
      require(fraction_.size() <= 2 && from >= 0 && from < to && to <= 1,
              "--fraction takes [from,]to with 0 <= from < to <= 1");
    }
  }

 private:
  static void require(bool condition, const std::string& cause) {
    if (!condition) throw Error(Status::illegal_value, cause);
  }

  std::vector<double> fraction_;
  std::vector<Index> indices_;
  std::vector<double> bounds_;
  const char* advice_ = "";
};

}  // namespace tephra::tester
