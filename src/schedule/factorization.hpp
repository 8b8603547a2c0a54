// A factorization as a part that other algorithms can hold. Make it, lay it out in the caller's
// arenas, and run it. Its matrix is not empty, and is dealt to the group's devices or to the ranks
// of its network.
#pragma once

#include <memory>

#include "schedule/plan.hpp"

namespace tephra {

// The view stays valid until the call ends.
template <Scalar T>
struct Factored {
  Index info = 0;
  DeviceView<const T> factors;  // empty unless they are all on one device
};

template <Scalar T>
class Factorization {
 public:
  Factorization() = default;
  Factorization(const Factorization&) = delete;
  Factorization& operator=(const Factorization&) = delete;
  virtual ~Factorization() = default;

  // With a host matrix it takes the room that is left, so lay out all else first. It also makes
  // the queues and threads that `run` needs, so the caller may write to its operands in between.
  virtual void lay_out(Arenas& arenas) = 0;

  // Its results on the host are written when it returns.
  virtual Factored<T> run(const Operand<T>& a) = 0;

  // For a call that does nothing else.
  Factored<T> run_alone(DeviceGroup& group, const Operand<T>& a) {
    group.claim_workspace([&](Arenas& arenas) { lay_out(arenas); });
    return run(a);
  }
};

}  // namespace tephra
