#include "scaling/recorder.hpp"

#include <magma_v2.h>

#include <algorithm>
#include <chrono>
#include <map>

#include "runtime/device.hpp"

#ifdef MAGMA_HAVE_CUDA
#include "cuda/launch_gate.hpp"
#include "magmablas/device/stream.hpp"
#endif

namespace tephra::bench {
namespace {

using Clock = std::chrono::steady_clock;

// Well within the thousand or so launches that CUDA accepts without blocking.
constexpr int kOperationsPerBatch = 64;

class Recorder final : public Observer {
 public:
  Recorder(int devices, Spans spans) : alone_(spans == Spans::alone) {
    schedule_.devices = devices;
    observers().push_back(this);
  }
  Recorder(const Recorder&) = delete;
  Recorder& operator=(const Recorder&) = delete;
  ~Recorder() override { std::erase(observers(), this); }

  void submitting(Queue* queue, const Operation& operation) override {
    const bool transfers = std::string_view(operation.name) == "transfer";
    Step step{.kind = transfers ? Step::Kind::transfer : Step::Kind::compute,
              .name = operation.name,
              .peer = operation.peer != nullptr ? operation.peer->index() : kNone,
              .flops = operation.flops};
    if (transfers) {
      const Region& moved = operation.accesses.begin()->region;
      step.bytes = static_cast<double>(moved.column_bytes * moved.columns);
    }
    const int index = add(queue, std::move(step));
    if (queue == nullptr) {
      open_on_thread_.emplace_back(index, Clock::now());
      return;
    }
    if (alone_) isolate(*queue, transfers);
    spans_.push_back({index, stamp(*queue), nullptr});
  }

  void submitted(Queue* queue) override {
    if (queue != nullptr) {
      spans_.back().end = stamp(*queue);
      return;
    }
    const auto [index, began] = open_on_thread_.back();
    open_on_thread_.pop_back();
    schedule_.steps[index].seconds = std::chrono::duration<double>(Clock::now() - began).count();
  }

  void recorded(Queue& queue, Event& event) override {
    if (&event != own_event_) recordings_[&event] = add(&queue, {});
  }

  void waited(Queue* queue, Event& event) override {
    if (const auto found = recordings_.find(&event); found != recordings_.end()) {
      add(queue, {.after = found->second});
    }
  }

  void synchronized(Queue& queue) override {
    const int lane = lane_of(queue);
    add(nullptr, {.after = last_steps_[lane]});
  }

  Schedule finish() && {
    for (const Span& span : spans_) span.end->sync();
    const double event_cost = median_empty_span();
    std::map<int, const Event*> origins;
    for (const Span& span : spans_) {
      Step& step = schedule_.steps[span.step];
      const int device = schedule_.queues[step.queue].device;
      const Event* origin = origins.try_emplace(device, span.begin.get()).first->second;
      step.start = span.begin->seconds_since(*origin);
      step.seconds = std::max(0.0, span.seconds() - event_cost);
    }
    return std::move(schedule_);
  }

 private:
  struct Span {
    int step = kNone;
    std::unique_ptr<Event> begin;
    std::unique_ptr<Event> end;

    double seconds() const { return end->seconds_since(*begin); }
  };

  int lane_of(const Queue& queue) {
    const auto [entry, is_new] = lanes_.try_emplace(&queue, static_cast<int>(lanes_.size()));
    if (is_new) {
      const std::string& name = queue.name();
      schedule_.queues.push_back({queue.device().index(), name.substr(name.rfind(' ') + 1)});
      last_steps_.push_back(kNone);
    }
    return entry->second;
  }

  int add(const Queue* queue, Step step) {
    const int index = static_cast<int>(schedule_.steps.size());
    if (queue != nullptr) {
      step.queue = lane_of(*queue);
      last_steps_[step.queue] = index;
    }
    schedule_.steps.push_back(std::move(step));
    return index;
  }

  std::unique_ptr<Event> stamp(Queue& queue) {
    std::unique_ptr<Event> event = queue.device().create_event(Timing::on);
    own_event_ = event.get();
    recordings_.erase(own_event_);  // the library may have had an event at this address
    queue.record(*event);
    return event;
  }

  // Puts the next operation after the previous one, whichever queue that was on. A batch starts at
  // a compute operation, since asking a queue for its stream gives it a BLAS handle.
  void isolate(Queue& queue, bool transfers) {
    if (!spans_.empty() && schedule_.steps[spans_.back().step].queue != lane_of(queue)) {
      queue.wait(*spans_.back().end);
    }
    if (--left_in_batch_ > 0 || transfers) return;
    left_in_batch_ = kOperationsPerBatch;
    if (queue.device().properties().backend == Backend::host) return;
#ifdef MAGMA_HAVE_CUDA
    magmablas::check(cudaSetDevice(queue.device().properties().ordinal), "cudaSetDevice");
    gate_.begin_batch(queue.native_handles().stream);
#endif
    empty_spans_.push_back({kNone, stamp(queue), stamp(queue)});
  }

  double median_empty_span() const {
    std::vector<double> seconds(empty_spans_.size());
    std::ranges::transform(empty_spans_, seconds.begin(), &Span::seconds);
    std::ranges::sort(seconds);
    return seconds.empty() ? 0 : seconds[seconds.size() / 2];
  }

  bool alone_;
  Schedule schedule_;
  std::map<const Queue*, int> lanes_;
  std::vector<int> last_steps_;             // by lane
  std::map<const Event*, int> recordings_;  // of the library's events only
  const Event* own_event_ = nullptr;
  std::vector<std::pair<int, Clock::time_point>> open_on_thread_;
  std::vector<Span> spans_;
  std::vector<Span> empty_spans_;
  int left_in_batch_ = 0;
#ifdef MAGMA_HAVE_CUDA
  LaunchGate gate_;
#endif
};

}  // namespace

Schedule record(int devices, Spans spans, const std::function<void()>& call) {
  Recorder recorder(devices, spans);
  call();
  return std::move(recorder).finish();
}

}  // namespace tephra::bench
