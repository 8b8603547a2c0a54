// What one call submitted, in the order that it did so.
#pragma once

#include <string>
#include <vector>

namespace tephra::bench {

inline constexpr int kNone = -1;

struct Step {
  enum class Kind {
    compute,
    transfer,
    order,  // records an event, or waits for one or for a queue
  };

  Kind kind = Kind::order;
  std::string name = "event";
  int queue = kNone;  // none for the submitting thread itself
  int after = kNone;  // an earlier step to wait for, beside the previous one of the queue
  int peer = kNone;   // the receiver of a transfer between devices
  double bytes = 0;
  double flops = 0;
  double start = 0;  // in seconds, on its device's own clock
  double seconds = 0;
};

struct Schedule {
  struct Lane {
    int device = 0;
    std::string kind;  // panel, update, send and so on
  };

  int devices = 1;
  std::vector<Lane> queues;
  std::vector<Step> steps;

  bool computes_on(const Step& step, int device) const {
    return step.kind == Step::Kind::compute && step.queue != kNone &&
           queues[step.queue].device == device;
  }
  bool is_bulk(const Step& step) const {
    return step.queue != kNone && queues[step.queue].kind == "update";
  }

  // Of all the arithmetic, including that of leaves on the CPU.
  double flop_share(int device) const;

  // The union of the spans of the device's compute operations.
  double busy_seconds(int device) const;
};

}  // namespace tephra::bench
