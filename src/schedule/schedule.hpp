// The loop that all factorizations share, on one device or several, in one process or several, in
// core or out of it. It is right-looking within a slab, and left-looking from slab to slab.
#pragma once

#include <optional>

#include "schedule/network_exchange.hpp"
#include "schedule/peer_exchange.hpp"
#include "schedule/streaming.hpp"

namespace tephra {

template <Scalar T, FactorizationSteps<T> Steps>
class Schedule {
 public:
  Schedule(DeviceGroup& group, const Plan& plan) : group_(group), plan_(plan) {}

  // Each device gets Steps(context, arena, plan, place, options...). The plan for a host matrix
  // takes the room that the arenas have left, so this comes last in them.
  template <class... Options>
  void lay_out(Arenas& arenas, const Options&... options) {
    const auto lay_out_device = [&](Arena& arena, const Plan& plan, int device) {
      buffers_.at(device) = Buffers<T>(arena, group_, plan, device);
      steps_.at(device).emplace(group_[device], arena, plan, group_.place(device), options...);
    };
    if (plan_.source == Space::host && !std::exchange(is_fitted_, true)) {
      plan_ = plan_for_host_matrix(group_, plan_, [&](const Plan& plan, int device) {
        Arena measure = arenas.at(device);
        lay_out_device(measure, plan, device);
        return measure.device_bytes();
      });
    }
    for_each_device([&](int device) { lay_out_device(arenas.at(device), plan_, device); });
    if (plan_.source == Space::host) Streaming<T>::prepare(group_, plan_);
    if (members() > 1) {
      exchange_ = std::make_unique<PeerExchange<T>>(group_, plan_, buffers_);
    } else if (plan_.devices() > 1) {
      exchange_ = std::make_unique<NetworkExchange<T>>(group_, plan_, buffers_[0]);
    }
  }

  DeviceGroup& group() const { return group_; }
  const Plan& plan() const { return plan_; }

  // Those of the group that work. A plan for one device leaves the others idle.
  int members() const { return std::min(group_.size(), plan_.devices()); }

  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): every member of the group has its steps
  Steps& steps(int device) { return *steps_.at(device); }

  // The whole matrix, if one device holds it.
  DeviceView<T> resident() const {
    return plan_.devices() == 1 && !plan_.out_of_core() ? local_part(0, 0).stored : DeviceView<T>();
  }

  // Afterwards each panel queue is ordered after all work on its device, and a host matrix is
  // complete. Out of core, Steps::apply_deferred_swaps is left to the caller.
  void run(const Operand<T>& a) {
    parts_ = a.parts;
    if (a.on_host()) streaming_.emplace(group_, plan_, buffers_, a.host);
    if constexpr (requires { steps(0).start(); }) {
      for_each_device([&](int device) { steps(device).start(); });
    }
    Range slab = plan_.slab_at(0);
    while (!slab.empty() && sweep(slab)) slab = plan_.slab_at(slab.end);
    if constexpr (kDefersSwaps) {
      if (!plan_.out_of_core()) apply_deferred_swaps();
    }
    if (streaming_) streaming_->finish();
  }

 private:
  static constexpr bool kDefersSwaps = requires(Steps steps, LocalPart<T> a) {
    steps.apply_deferred_swaps(a);
  };
  static constexpr bool kSolvesLocalRows = requires(Steps steps, Panel<T> panel) {
    steps.solve_local_rows(panel);
  };
  static constexpr bool kFollowsLastUpdate = requires(Steps steps, Panel<T> panel, Queue& queue) {
    steps.after_last_update(panel, queue);
  };

  // The columns that a panel has to update: those of the next panel, if it is among them, and the
  // rest.
  struct Pending {
    Pending(Range all, Range next)
        : begin(all.begin),
          ahead(all.common(next)),
          rest{ahead.empty() ? begin : ahead.end, all.end} {}

    Index begin;
    Range ahead;
    Range rest;
  };

  template <class Visit>
  void for_each_device(Visit&& visit) {
    for (int device = 0; device < members(); ++device) visit(device);
  }

  LocalPart<T> local_part(int device, Index col) const {
    return streaming_ ? streaming_->local_part(device, col)
                      : LocalPart<T>{parts_.at(device), plan_.layout, group_.place(device)};
  }

  // Applies every panel up to the slab's last to the slab, and factors those within it.
  bool sweep(Range slab) {
    if (streaming_) streaming_->await_slab();
    const Index end = std::min(slab.end, plan_.layout.diagonal());
    bool succeeded = true;
    for (Range cols = plan_.panel_at(0); succeeded && cols.begin < end;) {
      const bool fresh = cols.begin >= slab.begin;
      const Range next = plan_.panel_at(cols.end);
      const Pending pending({std::max(cols.end, slab.begin), slab.end}, next);
      succeeded = produce(cols, fresh, pending);
      if (succeeded) for_each_device([&](int device) { update(device, pending); });
      if (streaming_ && fresh) {
        streaming_->store({0, kDefersSwaps && !plan_.out_of_core() ? cols.end : plan_.layout.rows},
                          cols);
      }
      cols = next;
    }
    for_each_device([&](int device) { await_bulk(device); });
    if (const Range past_diagonal{std::max(end, slab.begin), slab.end};
        streaming_ && !past_diagonal.empty()) {
      streaming_->store(plan_.rows_from(0), past_diagonal);
    }
    return succeeded;
  }

  // Gives every device the factored panel, on its panel queue. With CPU panels this occupies the
  // calling thread, so the updates that it overlaps are submitted first.
  bool produce(Range cols, bool fresh, const Pending& pending) {
    const bool reloaded = !fresh && plan_.out_of_core();
    locate(cols, reloaded);
    const Range rows = plan_.rows_from(kSolvesLocalRows ? pending.begin : cols.begin);
    if (streaming_ && reloaded) streaming_->reload_panel(panel_, rows);
    if constexpr (kSolvesLocalRows) {
      if (fresh && !factor_or_reload(cols, true)) return false;
      if (fresh)
        for_each_device([&](int device) { steps(device).solve_local_rows(panel_.at(device)); });
      if (!exchange_) return true;
      // Each column is updated by the panel's row of the same number.
      exchange_->gather_on_all(panel_, pending.ahead, QueueRole::panel);
      exchange_->gather_on_all(panel_, pending.rest, QueueRole::update);
      return true;
    } else {
      return factor_or_reload(rows, fresh);
    }
  }

  void locate(Range cols, bool reloaded) {
    const int slot = produced_++ % kPanelSlots;
    for_each_device([&](int device) {
      const Buffers<T>& buffers = buffers_.at(device);
      const LocalPart<T> own =
          reloaded ? LocalPart<T>{buffers.reloaded.at(slot), plan_.layout, device, 0, cols.begin}
                   : local_part(device, cols.begin);
      panel_.at(device) = {
          cols, slot,
          exchange_ ? undivided(buffers.replicas.at(slot), plan_.layout, cols.begin) : own, own};
    });
  }

  // These rows of the panel, on one device, which passes them on.
  bool factor_or_reload(Range rows, bool fresh) {
    const int root = exchange_ ? exchange_->gather(panel_, rows) : 0;
    bool succeeded = true;
    if (!fresh) {
      steps(root).reload_panel(panel_.at(root));
    } else if (root != Exchange<T>::kElsewhere) {
      succeeded = steps(root).factor(panel_.at(root));
    }
    if (!exchange_) return succeeded;

    PerDevice<Extras> extras;
    for_each_device(
        [&](int device) { extras.at(device) = steps(device).extras(panel_.at(device)); });
    succeeded = exchange_->broadcast(root, panel_, rows, extras, succeeded);
    for_each_device([&](int device) {
      if (fresh) copy_from_replica(group_[device].panel_queue(), panel_.at(device), rows);
      if (device != root) steps(device).receive_panel(panel_.at(device));
    });
    return succeeded;
  }

  // Lookahead: the panel queue updates the next panel while the update queue does the rest.
  void update(int device, const Pending& pending) {
    Queue& critical = group_[device].panel_queue();
    Queue& bulk = group_[device].update_queue();
    const Panel<T>& panel = panel_.at(device);
    const auto [begin, ahead, rest] = pending;
    const LocalPart<T> a = local_part(device, begin);
    const bool has_bulk = !rest.empty() || kFollowsLastUpdate;

    const Mark panel_ready = has_bulk ? critical.mark() : Mark();
    await_bulk(device);
    if (!ahead.empty()) steps(device).update(panel, a, ahead, critical);
    if (!has_bulk) return;
    bulk.wait(panel_ready);
    if (!rest.empty()) steps(device).update(panel, a, rest, bulk);
    if constexpr (kFollowsLastUpdate) steps(device).after_last_update(panel, bulk);
    bulk_done_.at(device) = bulk.mark();
  }

  void await_bulk(int device) {
    group_[device].panel_queue().wait(std::exchange(bulk_done_.at(device), {}));
  }

  void apply_deferred_swaps() {
    if (streaming_) streaming_->await_stores();
    for_each_device([&](int device) { steps(device).apply_deferred_swaps(local_part(device, 0)); });
    if (!streaming_) return;
    plan_.for_each_panel([&](Range cols) { streaming_->store(plan_.rows_from(cols.end), cols); });
  }

  DeviceGroup& group_;
  Plan plan_;
  bool is_fitted_ = false;  // to the devices' memory
  PerDevice<DeviceView<T>> parts_;
  PerDevice<Buffers<T>> buffers_;
  PerDevice<std::optional<Steps>> steps_;
  PerDevice<Panel<T>> panel_;
  int produced_ = 0;
  PerDevice<Mark> bulk_done_;
  std::unique_ptr<Exchange<T>> exchange_;
  std::optional<Streaming<T>> streaming_;
};

}  // namespace tephra
