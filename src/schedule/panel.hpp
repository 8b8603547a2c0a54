// A panel as one device sees it, and what a factorization supplies to the schedule.
#pragma once

#include <concepts>

#include "schedule/plan.hpp"

namespace tephra {

// With one device both views are of the same memory.
template <Scalar T>
struct Panel {
  Range cols;
  int slot = 0;
  Share<T> whole;  // from the diagonal down
  Share<T> own;    // the device's part of it
};

// What travels with a panel, such as its pivots.
using Extras = std::array<Access, 2>;

// Each device has its own steps. All but `update` work on its panel queue. Optional are:
//   start()                before anything else
//   complete(panel)        for a matrix dealt by rows: `factor` has taken only the diagonal block,
//                          and every device now finishes its own rows below
//   retire(panel, queue)   after the panel's last update
//   revise(share)          changes the rows below the panels once all are factored
template <class Steps, class T>
concept FactorizationSteps = requires(Steps steps, Panel<T> panel, Share<T> a, Queue& queue) {
  // One device does either. False ends the factorization; `recall` takes a factored panel.
  { steps.factor(panel) } -> std::same_as<bool>;
  steps.recall(panel);

  // The others receive the panel and its extras, and derive the rest.
  { steps.extras(panel) } -> std::same_as<Extras>;
  steps.adopt(panel);

  steps.update(panel, a, Range{}, queue);
};

}  // namespace tephra
