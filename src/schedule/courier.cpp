#include "schedule/courier.hpp"

#include <cstring>
#include <deque>

namespace tephra {
namespace {

// Copies the bytes wanted(col) of each column, in tasks that are worth waking a thread for.
template <class Wanted>
void copy_in_parallel(Crew& crew, Region from, Region to, Wanted&& wanted) {
  constexpr Index kTaskBytes = Index{256} << 10;
  const Range column{0, to.column_bytes};
  const Range all{0, to.columns};
  const Index width = ceil_div(kTaskBytes, column.end);
  const Index tasks_down = ceil_div(column.end, kTaskBytes);
  crew.run(tasks_down * ceil_div(all.end, width), [&](Index task) {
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

Range bytes_in_part(const Parcel& parcel, Index col) {
  const Index diagonal = col * parcel.element_bytes;
  return {parcel.part == Part::lower ? diagonal : 0,
          parcel.part == Part::upper ? diagonal + parcel.element_bytes : parcel.host.column_bytes};
}

}  // namespace

Ticket ticket_for(Mark mark) {
  std::promise<Mark> promise;
  promise.set_value(std::move(mark));
  return promise.get_future();
}

Courier::Courier(Context& context, QueueRole direction, Crew& crew, HostView<std::byte> ring,
                 Manner manner)
    : queue_(context.queue(direction)),
      feeder_(manner.own_thread ? &context.feeder(direction) : nullptr),
      crew_(crew),
      ring_(ring),
      direction_(direction),
      host_is_pinned_(manner.host_is_pinned) {}

Courier::~Courier() {
  is_cancelled_ = true;
  if (feeder_ != nullptr) feeder_->mark().wait();
}

Ticket Courier::deliver(std::vector<Parcel> parcels, Ticket after) {
  auto delivery = [this, parcels = std::move(parcels), after = std::move(after)]() mutable {
    // A ticket keeps its task, which must not keep the whole chain of earlier ones.
    const Ticket earlier = std::exchange(after, {});
    if (failure_) std::rethrow_exception(failure_);
    const WriteRecord::Scope scope(record_);
    try {
      queue_.wait(earlier.get());
      direction_ == QueueRole::upload ? upload(parcels, earlier.get()) : download(parcels);
      return queue_.mark();
    } catch (...) {
      failure_ = std::current_exception();
      throw;
    }
  };
  if (feeder_ == nullptr) return std::async(std::launch::deferred, std::move(delivery));
  const auto task = std::make_shared<std::packaged_task<Mark()>>(std::move(delivery));
  Ticket ticket = task->get_future();
  feeder_->push([task] { (*task)(); });
  return ticket;
}

void Courier::upload(const std::vector<Parcel>& parcels, const Mark& after) {
  if (!host_is_pinned_) after.sync();
  for (const Parcel& parcel : parcels) {
    if (host_is_pinned_) {
      queue_.copy(parcel.host, parcel.device, parcel.element_bytes);
      continue;
    }
    ring_.for_each_chunk(parcel.host, [&](Range bytes, Range cols, Ring::Buffer& buffer) {
      const Region from = parcel.host.block(bytes, cols);
      const Region packed = buffer.packed(from);
      buffer.in_use.sync();
      on_host({"pack", {{from, parcel.element_bytes, false}, {packed, parcel.element_bytes, true}}},
              [&] {
                copy_in_parallel(crew_, from, packed,
                                 [&](Index) { return bytes.relative_to(bytes.begin); });
              });
      queue_.copy(packed, parcel.device.block(bytes, cols), parcel.element_bytes);
      buffer.in_use = queue_.mark();
    });
  }
}

// A transfer cannot leave out a triangle, so triangles pass through the buffers in any case.
void Courier::download(const std::vector<Parcel>& parcels) {
  std::deque<Arrival> arrivals;
  for (const Parcel& parcel : parcels) {
    if (is_cancelled_) return;
    if (host_is_pinned_ && parcel.part == Part::all) {
      queue_.copy(parcel.device, parcel.host, parcel.element_bytes);
      continue;
    }
    ring_.for_each_chunk(parcel.device, [&](Range bytes, Range cols, Ring::Buffer& buffer) {
      if (arrivals.size() == Ring::kBuffers) {
        unpack(arrivals.front());
        arrivals.pop_front();
      }
      const Region from = parcel.device.block(bytes, cols);
      queue_.copy(from, buffer.packed(from), parcel.element_bytes);
      buffer.in_use = queue_.mark();
      arrivals.push_back({&buffer, parcel, bytes, cols});
    });
  }
  for (const Arrival& arrival : arrivals) unpack(arrival);
}

void Courier::unpack(const Arrival& arrival) {
  const Parcel& parcel = arrival.parcel;
  const Region to = parcel.host.block(arrival.bytes, arrival.cols);
  const Region packed = arrival.buffer->packed(to);
  arrival.buffer->in_use.sync();
  if (is_cancelled_) return;
  on_host(
      {"unpack", {{packed, parcel.element_bytes, false}, {to, parcel.element_bytes, true}}}, [&] {
        WriteRecord::note_write(to);
        copy_in_parallel(crew_, packed, to, [&](Index col) {
          return bytes_in_part(parcel, arrival.cols.begin + col).relative_to(arrival.bytes.begin);
        });
      });
}

}  // namespace tephra
