// A Case with seeded arrays on the current device. It needs magma_init. What the routine must not
// read is NaN, and the arrays have no room to spare.
#pragma once

#include <magma_types.h>

#include <memory>
#include <optional>

#include "blas/case.hpp"

namespace tephra::blas {

// The case as the routine sees it: alpha and beta are rounded, and real where they must be.
Case in_precision(Case call, char precision);

class Trial {
 public:
  static std::unique_ptr<Trial> create(const Case& call, char precision);

  Trial() = default;
  Trial(const Trial&) = delete;
  Trial& operator=(const Trial&) = delete;
  virtual ~Trial() = default;

  // Gives the arrays their first values again.
  virtual void reset() = 0;

  // Does not wait for the queue, unless the routine does. An error code becomes an Error.
  virtual void run(magma_queue_t queue) = 0;

  // After one run, relative_error in units of eps, or infinity if any other entry has changed.
  virtual double ratio(magma_queue_t queue) const = 0;

  // The seconds that the CPU's BLAS or LAPACK takes, if it has the routine.
  virtual std::optional<double> time_on_cpu() const = 0;
};

}  // namespace tephra::blas
