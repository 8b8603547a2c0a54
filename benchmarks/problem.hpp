// The operands of a case's calls: their pristine inputs, the copies that contenders overwrite, and
// the check of what they leave there. The members of a batch lie side by side.
#pragma once

#include <map>

#include "cases.hpp"
#include "machine.hpp"

namespace tephra::bench {

using catalogue::Array;

// Workspace belongs to the contender.
inline bool belongs_to_problem(const catalogue::Operand& operand) {
  return !operand.is_scratch || operand.read.columns > 0;
}

// What a call leaves beside the problem's operands.
template <Scalar T>
struct Outputs {
  Index info = 0;  // the first that is not 0
  DeviceView<const T> inverted_blocks =
      {};               // geqrf_gpu's inverses of R's diagonal blocks, in a row
  double residual = 0;  // of a batch of varying size, whose operands are the contender's
};

template <Scalar T>
class Problem {
 public:
  Problem(const Case& task, std::shared_ptr<Machine<T>> machine);

  const Case& task() const { return task_; }
  Machine<T>& machine() const { return *machine_; }
  Index members() const { return std::max<Index>(task_.members, 1); }

  // A matrix as it was made, as the timed calls find it, and as they leave it.
  DeviceView<T> input(const std::string& name = "A") const { return view(at(name).input); }
  DeviceView<T> start(const std::string& name = "A") const { return view(at(name).start); }
  DeviceView<T> work(const std::string& name = "A") const { return view(at(name).work); }

  // Any of its operands, in the memory in which the case's entry point takes it.
  bool has(const std::string& name) const { return operands_.contains(name); }
  const Array& array(const std::string& name) const { return at(name).work; }
  Array member(const Array& batch, Index index) const;
  Array download(const Array& array) const;
  void copy(const Array& from, const Array& to) const;

  // The inputs that are numbers, such as anorm.
  const catalogue::Values& numbers() const { return made_.front(); }

  // Runs a contender's untimed calls, and keeps their results for restore().
  void start_with(const std::function<void()>& before);

  // Resets what the timed calls write.
  void restore();

  // The members that are checked.
  std::vector<Index> sample() const;

  // The worst of the probes' ratios, or of the catalogue's.
  double residual(const Outputs<T>& outputs);

 private:
  // The three are one array wherever no call makes them differ.
  struct Operand {
    Array input;
    Array start;
    Array work;
    bool written_before = false;
    bool written_in_time = false;
  };

  struct Checked {
    catalogue::Arrays written;
    double ratio = 0;
  };

  static DeviceView<T> view(const Array& a) {
    return {a.as<T>().data(), a.rows(), a.cols(), a.ld()};
  }

  const Operand& at(const std::string& name) const { return operands_.at(name); }
  void allocate(const Call& call, const catalogue::Operand& shape);
  void generate_in_place();
  void generate_by_catalogue();
  double catalogue_ratio(Index index);

  Case task_;
  std::shared_ptr<Machine<T>> machine_;
  std::vector<Buffer> buffers_;
  std::map<std::string, Operand> operands_;
  std::vector<catalogue::Values> made_{1};  // by the catalogue, for each distinct member
  std::map<Index, Checked> checked_;        // by member
};

}  // namespace tephra::bench
