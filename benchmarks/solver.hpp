// One contender, set up for one problem.
#pragma once

#include <map>
#include <string>

#include "problem.hpp"

namespace tephra::bench {

using Counters = std::map<std::string, Index>;

// Only run() is timed.
template <Scalar T>
class Solver {
 public:
  virtual ~Solver() = default;

  // A solver with arrays of its own fills them from the problem's in prepare(), and puts its
  // results there in finish().
  virtual void prepare() {}
  virtual void run() = 0;
  virtual Outputs<T> finish() = 0;

  virtual void warm_up() { run(); }
  virtual Counters counters() const { return {}; }
};

}  // namespace tephra::bench
