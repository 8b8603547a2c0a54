#include "scaling/simulator.hpp"

#include <algorithm>
#include <functional>
#include <limits>
#include <map>
#include <string_view>

namespace tephra::bench {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Task {
  std::string_view queue;
  std::string_view name;
  double seconds = 0;
  int card = kNone;  // the one that it computes on
  bool yields = false;
  int sender = kNone;  // both or neither
  int receiver = kNone;

  std::vector<int> successors = {};
  int unfinished_predecessors = 0;
  int released_by = kNone;
  double done = 0;
  double delay = 0;  // ready, but without its card or its links
  bool started = false;
};

// The submitting thread is a chain of tasks, each of which releases one step.
class GraphBuilder {
 public:
  GraphBuilder(const Schedule& schedule, const Assumptions& assumptions)
      : schedule_(schedule), assumed_(assumptions), queue_tails_(schedule.queues.size(), kNone) {}

  std::vector<Task> build() && {
    for (const Step& step : schedule_.steps) {
      const int awaited = step.after == kNone ? kNone : task_of_step_.at(step.after);
      if (step.queue == kNone) {
        thread_tail_ = add({"CPU", step.name, step.seconds}, {thread_tail_, awaited});
        task_of_step_.push_back(thread_tail_);
        continue;
      }
      const bool is_event = step.kind == Step::Kind::order;
      const double cost = is_event ? assumed_.event_cost : assumed_.operation_cost;
      thread_tail_ = add({"CPU", "submitting", cost}, {thread_tail_});
      int& tail = queue_tails_.at(step.queue);
      tail = add(queued(step), {thread_tail_, tail, awaited});
      task_of_step_.push_back(tail);
    }
    return std::move(tasks_);
  }

 private:
  Task queued(const Step& step) const {
    const Schedule::Lane& lane = schedule_.queues[step.queue];
    Task task{lane.kind, step.name, step.seconds};
    if (step.kind == Step::Kind::compute) {
      task.card = lane.device;
      task.yields = schedule_.is_bulk(step);
    } else if (step.peer != kNone) {
      task.sender = lane.device;
      task.receiver = step.peer;
      task.seconds = assumed_.link_latency + step.bytes / assumed_.link_bytes_per_second;
    }
    return task;
  }

  int add(Task task, std::initializer_list<int> predecessors) {
    const int index = static_cast<int>(tasks_.size());
    for (const int predecessor : predecessors) {
      if (predecessor == kNone) continue;
      tasks_[predecessor].successors.push_back(index);
      ++task.unfinished_predecessors;
    }
    tasks_.push_back(std::move(task));
    return index;
  }

  const Schedule& schedule_;
  const Assumptions& assumed_;
  std::vector<Task> tasks_;
  std::vector<int> task_of_step_;
  std::vector<int> queue_tails_;
  int thread_tail_ = kNone;
};

class Simulation {
 public:
  Simulation(std::vector<Task> tasks, int cards) : tasks_(std::move(tasks)), cards_(cards) {}

  Prediction run() && {
    if (!tasks_.empty()) ready_.push_back(0);
    while (!ready_.empty()) advance(choose_running());

    Prediction prediction{1e3 * now_, critical_path(), std::vector<double>(cards_, 1e3 * now_)};
    for (const Task& task : tasks_) {
      if (task.card != kNone) prediction.idle_ms[task.card] -= 1e3 * task.seconds;
    }
    return prediction;
  }

 private:
  // A transfer keeps its links once it has them. Otherwise equals go in the order of becoming
  // ready.
  std::vector<int> choose_running() const {
    const auto rank = [&](int index) {
      const Task& task = tasks_[index];
      if (task.sender != kNone) return task.started ? 0 : 1;
      return task.yields ? 1 : 0;
    };
    std::vector<bool> computing(cards_), sending(cards_), receiving(cards_);
    std::vector<int> running;
    for (const int turn : {0, 1}) {
      for (const int index : ready_) {
        const Task& task = tasks_[index];
        if (rank(index) != turn) continue;
        if (task.card != kNone) {
          if (computing[task.card]) continue;
          computing[task.card] = true;
        } else if (task.sender != kNone) {
          if (sending[task.sender] || receiving[task.receiver]) continue;
          sending[task.sender] = true;
          receiving[task.receiver] = true;
        }
        running.push_back(index);
      }
    }
    return running;
  }

  // To the moment when the first of them ends.
  void advance(const std::vector<int>& running) {
    const auto remaining = [&](int index) { return tasks_[index].seconds - tasks_[index].done; };
    double elapsed = kInfinity;
    for (const int index : running) elapsed = std::min(elapsed, remaining(index));
    now_ += elapsed;
    for (const int index : ready_) {
      if (std::ranges::count(running, index) == 0) tasks_[index].delay += elapsed;
    }
    for (const int index : running) {
      if (remaining(index) <= elapsed) finish(index);
      tasks_[index].done += elapsed;
      tasks_[index].started = true;
    }
  }

  void finish(int index) {
    std::erase(ready_, index);
    last_finished_ = index;
    for (const int successor : tasks_[index].successors) {
      if (--tasks_[successor].unfinished_predecessors > 0) continue;
      tasks_[successor].released_by = index;
      ready_.push_back(successor);
    }
  }

  std::vector<PathPart> critical_path() const {
    std::map<std::pair<std::string_view, std::string_view>, double> seconds;
    for (int index = last_finished_; index != kNone; index = tasks_[index].released_by) {
      const Task& task = tasks_[index];
      seconds[{task.queue, task.name}] += task.seconds;
      seconds[{task.queue, task.card != kNone ? "waiting for the card" : "waiting for a link"}] +=
          task.delay;
    }
    std::vector<PathPart> parts;
    for (const auto& [key, total] : seconds) {
      if (total > 0)
        parts.push_back({std::string(key.first), std::string(key.second), 1e3 * total});
    }
    std::ranges::sort(parts, std::greater{}, &PathPart::ms);
    return parts;
  }

  std::vector<Task> tasks_;
  int cards_;
  std::vector<int> ready_;
  double now_ = 0;
  int last_finished_ = kNone;
};

}  // namespace

Prediction simulate(const Schedule& schedule, const Assumptions& assumptions) {
  return Simulation(GraphBuilder(schedule, assumptions).build(), schedule.devices).run();
}

double panel_chain_ms(Schedule schedule) {
  for (Step& step : schedule.steps) {
    if (schedule.is_bulk(step)) step.seconds = 0;
  }
  return simulate(schedule, {.link_bytes_per_second = kInfinity}).ms;
}

}  // namespace tephra::bench
