#include "runtime/trace.hpp"

#include <cerrno>
#include <chrono>
#include <fstream>
#include <map>
#include <mutex>
#include <nlohmann/json.hpp>
#include <system_error>
#include <thread>
#include <tuple>

#include "core/error.hpp"
#include "runtime/device.hpp"

namespace tephra {
namespace {

using Json = nlohmann::ordered_json;

// A JSON document whose closing brackets are rewritten after each addition.
class TraceFile {
 public:
  explicit TraceFile(const std::string& path) : file_(path) {
    file_ << R"({"displayTimeUnit":"ms","traceEvents":[)" << '\n'
          << R"({"ph":"M","pid":1,"name":"process_name","args":{"name":"Tephra"}})";
    close_brackets();
    if (!file_) {
      throw Error(Status::illegal_value, "MAGMA_TRACE: cannot write to \"", path,
                  "\": ", std::generic_category().message(errno));
    }
  }

  void append(const std::vector<Json>& events) {
    if (events.empty()) return;
    const std::scoped_lock lock(mutex_);
    // A pipe cannot seek, and a disk may fill up. Neither is a reason to fail a factorization.
    file_.seekp(end_of_events_);
    for (const Json& event : events) file_ << ",\n" << event;
    close_brackets();
  }

 private:
  void close_brackets() {
    end_of_events_ = file_.tellp();
    file_ << "\n]}\n" << std::flush;
  }

  std::mutex mutex_;
  std::ofstream file_;
  std::streampos end_of_events_;
};

// One operation. Times are in microseconds since the trace began.
struct Span {
  const char* name = nullptr;
  std::vector<Access> operands;
  double flops = 0;
  int track = 0;
  double submitted_at = 0;
  std::unique_ptr<Event> begin;  // both null for work on the calling thread
  std::unique_ptr<Event> end;
};

Json describe(const Span& span, double start, double duration) {
  Json args = Json::object();
  for (const Access& operand : span.operands) {
    args[concat(args.size() + 1, operand.writes ? " writes" : " reads")] =
        concat(operand.rows(), " x ", operand.region.columns);
  }
  if (span.flops > 0) args["flops"] = span.flops;
  if (span.begin) args["submitted_us"] = span.submitted_at;
  return {{"ph", "X"},   {"pid", 1},        {"tid", span.track},      {"name", span.name},
          {"ts", start}, {"dur", duration}, {"args", std::move(args)}};
}

// For a complete span, given the host's time at some event of the same card.
Json describe(const Span& span, const Event& anchor, double anchor_time) {
  return describe(span, anchor_time - 1e6 * anchor.seconds_since(*span.begin),
                  1e6 * span.end->seconds_since(*span.begin));
}

}  // namespace

struct Trace::State {
  using Card = std::tuple<Backend, int, int>;  // an event is recorded only in its own context

  struct QueueTrack {
    int id = 0;
    std::vector<Span> unresolved;
  };

  struct ThreadTrack {
    int id = 0;
    std::vector<std::pair<const Queue*, Span>> open;  // work on the host may submit more
  };

  explicit State(const std::string& path) : file(path) {}

  static Card card_of(const Queue& queue) {
    const DeviceProperties& device = queue.device().properties();
    return {device.backend, device.ordinal, device.context};
  }

  double now() const {
    return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start)
        .count();
  }

  // The rest needs `mutex`.

  int add_track(const std::string& name) {
    const int namesakes = ++tracks_by_name[name];
    unwritten.push_back(
        {{"ph", "M"},
         {"pid", 1},
         {"tid", ++track_count},
         {"name", "thread_name"},
         {"args", {{"name", namesakes == 1 ? name : concat(name, " (", namesakes, ")")}}}});
    return track_count;
  }

  // A queue that reuses the address, name and card of a destroyed one continues its track.
  QueueTrack& track_of(const Queue& queue) {
    return queues[{&queue, queue.name(), card_of(queue)}];
  }

  std::unique_ptr<Event> take_event(Queue& queue) {
    auto& spare = spare_events[card_of(queue)];
    if (spare.empty()) return queue.device().create_event(Timing::on);
    std::unique_ptr<Event> event = std::move(spare.back());
    spare.pop_back();
    return event;
  }

  const std::chrono::steady_clock::time_point start = std::chrono::steady_clock::now();
  TraceFile file;
  bool is_parents = false;

  std::mutex mutex;  // never held while waiting for a queue or writing the file
  int track_count = 0;
  std::map<std::string, int> tracks_by_name;
  std::map<std::tuple<const Queue*, std::string, Card>, QueueTrack> queues;
  std::map<std::thread::id, ThreadTrack> threads;
  std::map<Card, std::vector<std::unique_ptr<Event>>> spare_events;
  std::vector<std::pair<Span, double>> host_spans;  // with their durations
  std::vector<Json> unwritten;
};

Trace::Trace(const std::string& path) : state_(std::make_unique<State>(path)) {
  observers().push_back(this);
}

// The child of a fork shares the file and its position, so it must not write.
void Trace::leave_to_parent() {
  std::erase(observers(), this);
  state_->is_parents = true;
}

// Queues that were never synchronized may be gone, so no anchor can be recorded on them.
// Their first span is taken to start when it was submitted.
Trace::~Trace() {
  std::erase(observers(), this);
  if (state_->is_parents) return;
  try {
    std::vector<Json> events = std::move(state_->unwritten);
    for (const auto& [span, duration] : state_->host_spans) {
      events.push_back(describe(span, span.submitted_at, duration));
    }
    for (const auto& [key, track] : state_->queues) {
      for (const Span& span : track.unresolved) {
        const Span& first = track.unresolved.front();
        span.end->do_sync();
        events.push_back(
            describe(span, first.submitted_at + 1e6 * span.begin->seconds_since(*first.begin),
                     1e6 * span.end->seconds_since(*span.begin)));
      }
    }
    state_->file.append(events);
  } catch (const std::exception&) {
    return;  // a failed device has no times to give, and the file is valid without them
  }
}

void Trace::submitting(Queue* queue, const Operation& operation) {
  Span span;
  span.name = operation.name;
  span.operands = operation.accesses;
  span.flops = operation.flops;
  const std::scoped_lock lock(state_->mutex);
  State::ThreadTrack& thread = state_->threads[std::this_thread::get_id()];
  int& track = queue != nullptr ? state_->track_of(*queue).id : thread.id;
  if (track == 0) track = state_->add_track(queue != nullptr ? queue->name() : "CPU thread");
  span.track = track;
  span.submitted_at = state_->now();
  if (queue != nullptr) {
    span.begin = state_->take_event(*queue);
    span.end = state_->take_event(*queue);
    queue->do_record(*span.begin);
  }
  thread.open.emplace_back(queue, std::move(span));
}

void Trace::submitted(Queue* queue) {
  const std::scoped_lock lock(state_->mutex);
  auto& open = state_->threads[std::this_thread::get_id()].open;
  // An operation that threw was never closed.
  while (!open.empty() && open.back().first != queue) open.pop_back();
  if (open.empty()) return;
  Span span = std::move(open.back().second);
  open.pop_back();
  if (queue != nullptr) {
    queue->do_record(*span.end);
    state_->track_of(*queue).unresolved.push_back(std::move(span));
  } else {
    const double duration = state_->now() - span.submitted_at;
    state_->host_spans.emplace_back(std::move(span), duration);
  }
}

void Trace::synchronized(Queue& queue) {
  std::unique_lock lock(state_->mutex);
  std::vector<Json> events = std::exchange(state_->unwritten, {});
  const auto host_spans = std::exchange(state_->host_spans, {});
  std::vector<Span> spans = std::exchange(state_->track_of(queue).unresolved, {});
  std::unique_ptr<Event> anchor = spans.empty() ? nullptr : state_->take_event(queue);
  lock.unlock();

  if (anchor) {
    queue.do_record(*anchor);
    anchor->do_sync();
    const double anchor_time = state_->now();
    for (const Span& span : spans) {
      span.end->do_sync();  // it may come from an earlier queue at this address
      events.push_back(describe(span, *anchor, anchor_time));
    }
  }
  for (const auto& [span, duration] : host_spans) {
    events.push_back(describe(span, span.submitted_at, duration));
  }
  state_->file.append(events);
  if (!anchor) return;

  lock.lock();
  auto& spare = state_->spare_events[State::card_of(queue)];
  spare.push_back(std::move(anchor));
  for (Span& span : spans) {
    spare.push_back(std::move(span.begin));
    spare.push_back(std::move(span.end));
  }
}

}  // namespace tephra
