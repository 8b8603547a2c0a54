#include "transfer/staged_copier.hpp"

#include <cstring>
#include <deque>

namespace tephra {
namespace {

// Copies the bytes wanted(col) of each column, in tasks that are worth waking a thread for.
template <class Wanted>
void copy_in_parallel(ThreadPool& threads, Region from, Region to, Wanted&& wanted) {
  constexpr Index kTaskBytes = Index{256} << 10;
  const Range column{0, to.column_bytes};
  const Range all{0, to.columns};
  const Index width = ceil_div(kTaskBytes, column.end);
  const Index tasks_down = ceil_div(column.end, kTaskBytes);
  threads.run(tasks_down * ceil_div(all.end, width), [&](Index task) {
    const Range bytes = column.piece(task % tasks_down * kTaskBytes, kTaskBytes);
    const Range cols = all.piece(task / tasks_down * width, width);
    for (Index col = cols.begin; col < cols.end; ++col) {
      const Range run = bytes.common(wanted(col));
      if (run.empty()) continue;
      std::memcpy(to.data + run.begin + col * to.pitch, from.data + run.begin + col * from.pitch,
                  static_cast<std::size_t>(run.size()));
    }
  });
}

Range bytes_in_part(const Copy& copy, Index col) {
  const Index diagonal = col * copy.element_bytes;
  return {copy.part == Part::lower ? diagonal : 0,
          copy.part == Part::upper ? diagonal + copy.element_bytes : copy.host.column_bytes};
}

}  // namespace

FutureMark future_of(Mark mark) {
  std::promise<Mark> promise;
  promise.set_value(std::move(mark));
  return promise.get_future();
}

StagedCopier::StagedCopier(Context& context, QueueRole direction, ThreadPool& threads,
                           HostView<std::byte> ring, Options options)
    : queue_(context.queue(direction)),
      copy_thread_(options.own_thread ? &context.copy_thread(direction) : nullptr),
      threads_(threads),
      ring_(ring),
      direction_(direction),
      host_is_pinned_(options.host_is_pinned) {}

StagedCopier::~StagedCopier() {
  is_cancelled_ = true;
  if (copy_thread_ != nullptr) copy_thread_->mark().wait();
}

FutureMark StagedCopier::submit(std::vector<Copy> copies, FutureMark after) {
  auto work = [this, copies = std::move(copies), after = std::move(after)]() mutable {
    // A future keeps its task, which must not keep the whole chain of earlier ones.
    const FutureMark earlier = std::exchange(after, {});
    if (failure_) std::rethrow_exception(failure_);
    const WriteRecord::Scope scope(record_);
    try {
      queue_.wait(earlier.get());
      direction_ == QueueRole::upload ? upload(copies, earlier.get()) : download(copies);
      return queue_.mark();
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  };
  if (copy_thread_ == nullptr) return std::async(std::launch::deferred, std::move(work));
  const auto task = std::make_shared<std::packaged_task<Mark()>>(std::move(work));
  FutureMark future = task->get_future();
  copy_thread_->push([task] { (*task)(); });
  return future;
}

void StagedCopier::upload(const std::vector<Copy>& copies, const Mark& after) {
  if (!host_is_pinned_) after.sync();
  for (const Copy& copy : copies) {
    if (host_is_pinned_) {
      queue_.copy(copy.host, copy.device, copy.element_bytes);
      continue;
    }
    ring_.for_each_chunk(copy.host, [&](Range bytes, Range cols, Ring::Buffer& buffer) {
      const Region from = copy.host.block(bytes, cols);
      const Region packed = buffer.packed(from);
      buffer.in_use.sync();
      on_host({"pack", {{from, copy.element_bytes, false}, {packed, copy.element_bytes, true}}},
              [&] {
                copy_in_parallel(threads_, from, packed,
                                 [&](Index) { return bytes.relative_to(bytes.begin); });
              });
      queue_.copy(packed, copy.device.block(bytes, cols), copy.element_bytes);
      buffer.in_use = queue_.mark();
    });
  }
}

// A transfer cannot leave out a triangle, so triangles pass through the buffers in any case.
void StagedCopier::download(const std::vector<Copy>& copies) {
  std::deque<Arrival> arrivals;
  for (const Copy& copy : copies) {
    if (is_cancelled_) return;
    if (host_is_pinned_ && copy.part == Part::all) {
      queue_.copy(copy.device, copy.host, copy.element_bytes);
      continue;
    }
    ring_.for_each_chunk(copy.device, [&](Range bytes, Range cols, Ring::Buffer& buffer) {
      if (arrivals.size() == Ring::kBuffers) {
        unpack(arrivals.front());
        arrivals.pop_front();
      }
      const Region from = copy.device.block(bytes, cols);
      queue_.copy(from, buffer.packed(from), copy.element_bytes);
      buffer.in_use = queue_.mark();
      arrivals.push_back({&buffer, copy, bytes, cols});
    });
  }
  for (const Arrival& arrival : arrivals) unpack(arrival);
}

void StagedCopier::unpack(const Arrival& arrival) {
  const Copy& copy = arrival.copy;
  const Region to = copy.host.block(arrival.bytes, arrival.cols);
  const Region packed = arrival.buffer->packed(to);
  arrival.buffer->in_use.sync();
  if (is_cancelled_) return;
  on_host({"unpack", {{packed, copy.element_bytes, false}, {to, copy.element_bytes, true}}}, [&] {
    WriteRecord::note_write(to);
    copy_in_parallel(threads_, packed, to, [&](Index col) {
      return bytes_in_part(copy, arrival.cols.begin + col).relative_to(arrival.bytes.begin);
    });
  });
}

}  // namespace tephra
