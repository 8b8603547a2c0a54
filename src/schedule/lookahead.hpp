// The loop that all factorizations share. It owns every event between the two queues.
#pragma once

#include "runtime/context.hpp"
#include "runtime/tuning.hpp"

namespace tephra {

// Two panels are in use at once, so whatever a panel keeps for its updates has two slots.
inline constexpr int kPanelSlots = 2;

struct Panel {
  Range cols;
  int slot = 0;
};

template <class Steps>
concept FactorizationSteps = requires(Steps steps, Panel panel, Range cols, Queue& queue) {
  // On the panel queue. False ends the factorization.
  { steps.factor_panel(panel) } -> std::same_as<bool>;
  steps.update(panel, cols, queue);
};

// The panel queue updates the next panel and factors it while the update queue does the rest.
// Both updates are submitted before that panel, which may occupy the calling thread.
// Afterwards the panel queue is ordered after all the work.
template <FactorizationSteps Steps>
void factor_with_lookahead(Context& context, const Blocking& blocking, Index diagonal, Index cols,
                           Steps& steps) {
  Queue& critical = context.panel_queue();
  Queue& bulk = context.update_queue();
  Event& panel_ready = context.event(Context::Signal::panel_ready);
  Event& update_done = context.event(Context::Signal::update_done);

  bool bulk_is_busy = false;
  Panel panel{blocking.panel_at(0, diagonal, cols)};
  while (!panel.cols.empty() && steps.factor_panel(panel)) {
    const Range next = blocking.panel_at(panel.cols.end, diagonal, cols);
    const Range rest{next.end, cols};
    constexpr bool retires = requires { steps.retire(panel, bulk); };
    const bool has_bulk = !rest.empty() || retires;

    if (has_bulk) critical.record(panel_ready);
    if (bulk_is_busy) critical.wait(update_done);
    if (!next.empty()) steps.update(panel, next, critical);
    if (has_bulk) {
      bulk.wait(panel_ready);
      if (!rest.empty()) steps.update(panel, rest, bulk);
      if constexpr (retires) steps.retire(panel, bulk);
      bulk.record(update_done);
    }
    bulk_is_busy = has_bulk;
    panel = {next, (panel.slot + 1) % kPanelSlots};
  }
  if (bulk_is_busy) critical.wait(update_done);
}

}  // namespace tephra
