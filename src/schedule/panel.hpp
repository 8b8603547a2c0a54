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
  LocalPart<T> whole;  // from the diagonal down
  LocalPart<T> own;    // the device's part of it
};

// What the other devices need of a factored panel, beside its entries.
using Extras = std::array<Access, 2>;

// Each device has its own steps. All but `update` work on its panel queue. Optional are:
//   start()                          before anything else
//   solve_local_rows(panel)          for a matrix dealt by rows: `factor` has taken only the
//                                    diagonal block, and every device now finishes its own rows
//   after_last_update(panel, queue)  once the panel has updated all columns
//   apply_deferred_swaps(part)       changes the rows below the panels once all are factored
template <class Steps, class T>
concept FactorizationSteps = requires(Steps steps, Panel<T> panel, LocalPart<T> a, Queue& queue) {
  // One device does either. False ends the factorization; `reload_panel` takes a factored panel.
  { steps.factor(panel) } -> std::same_as<bool>;
  steps.reload_panel(panel);

  // The others receive the panel and its extras, and derive the rest.
  { steps.extras(panel) } -> std::same_as<Extras>;
  steps.receive_panel(panel);

  steps.update(panel, a, Range{}, queue);
};

}  // namespace tephra
