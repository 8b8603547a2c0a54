// One call of any factorization or solver, with its operands, that can be made again and again.
// The precision is a value, so that only this file's source is compiled four times.
#pragma once

#include <memory>
#include <ostream>
#include <variant>
#include <vector>

#include "support/generate.hpp"
#include "support/solver_call.hpp"

namespace tephra::test {

enum class Factorization { getrf, getrf_nopiv, potrf_lower, potrf_upper, geqrf, geqrf2, geqrf3 };

enum class Home { device, distributed, pageable, pinned };

struct Subject {
  std::variant<Factorization, support::SolverCall> routine;
  Home home = Home::device;
  int devices = 1;  // a solver takes these from MAGMA_NUM_GPUS
  char precision = 'd';
  Index longer = 0;  // a square matrix has the order `shorter`
  Index shorter = 0;
  bool wide = false;  // of gels
  support::Recipe recipe = {.kind = support::Kind::conditioned, .condition = 4};
  double magnitude = 1;  // multiplies a solver's matrix

  bool on_host() const { return home == Home::pageable || home == Home::pinned; }
};

std::ostream& operator<<(std::ostream& out, const Subject& subject);

// Every routine that takes its matrix there, with the options that change its path. No sizes.
std::vector<Subject> subjects_at(Home home, int devices = 1);

// It needs magma_init, and may outlive it if the next has the same devices.
class Trial {
 public:
  static std::unique_ptr<Trial> of(const Subject& subject);
  virtual ~Trial() = default;

  // Gives the operands their first values.
  virtual void load() = 0;

  // Returns info. A negative one becomes an Error.
  virtual Index call() = 0;

  // Whether the operands pass LAPACK's ratios, or are bit for bit as loaded.
  virtual bool is_solved() = 0;
  virtual bool is_untouched() = 0;

  bool succeeds() {
    load();
    return call() == 0 && is_solved();
  }
};

}  // namespace tephra::test
