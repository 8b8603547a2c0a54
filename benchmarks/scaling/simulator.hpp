// A model: replays a schedule as if each of its devices were a card of its own.
#pragma once

#include "scaling/schedule.hpp"

namespace tephra::bench {

struct Assumptions {
  double link_bytes_per_second = 0;  // out of a card, and into it
  double link_latency = 0;           // these three in seconds
  double operation_cost = 0;         // to the submitting thread
  double event_cost = 0;
};

struct PathPart {
  std::string queue;
  std::string name;
  double ms = 0;
};

struct Prediction {
  double ms = 0;
  std::vector<PathPart> critical_path;  // adds up to `ms`, largest first
  std::vector<double> idle_ms;          // by card
};

// A card runs one compute operation at a time, and its other queues pre-empt its update queue.
// A transfer to a peer holds the sender's outgoing and the receiver's incoming link. Any other
// transfer takes its measured time and holds only its queue.
Prediction simulate(const Schedule& schedule, const Assumptions& assumptions);

// What would be left if bulk updates, links and submitting all took no time.
double panel_chain_ms(Schedule schedule);

}  // namespace tephra::bench
