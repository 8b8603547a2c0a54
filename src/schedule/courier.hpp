// Carries data in one direction between the host and a device, on a thread of its own, so that the
// caller goes on submitting work. Pageable memory passes through pinned buffers.
#pragma once

#include <atomic>
#include <future>
#include <vector>

#include "core/options.hpp"
#include "runtime/write_record.hpp"
#include "schedule/ring.hpp"

namespace tephra {

// Yields a mark once the work that it stands for has been submitted.
using Ticket = std::shared_future<Mark>;

Ticket ticket_for(Mark mark);

struct Parcel {
  Region host;
  Region device;
  Index element_bytes = 1;
  Part part = Part::all;  // all that a download writes
};

class Courier {
 public:
  struct Manner {
    bool host_is_pinned;
    bool own_thread;  // else a delivery is made when its ticket is asked for, which saves wake-ups
  };

  // `direction` is upload or download.
  Courier(Context& context, QueueRole direction, Crew& crew, HostView<std::byte> ring,
          Manner manner);
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;

  // Drops the writes to the host that have not begun. Only a failed call leaves any, and it may
  // still be able to hand its matrix back unchanged.
  ~Courier();

  // Deliveries are made in order. One that fails hands its exception to its ticket and to all
  // later ones, so the last ticket stands for all.
  Ticket deliver(std::vector<Parcel> parcels, Ticket after);

 private:
  // A chunk on its way from the device into a buffer.
  struct Arrival {
    Ring::Buffer* buffer;
    Parcel parcel;
    Range bytes;
    Range cols;
  };

  void upload(const std::vector<Parcel>& parcels, const Mark& after);
  void download(const std::vector<Parcel>& parcels);
  void unpack(const Arrival& arrival);

  Queue& queue_;
  Worker* feeder_;
  Crew& crew_;
  Ring ring_;
  QueueRole direction_;
  bool host_is_pinned_;
  WriteRecord* record_ = WriteRecord::current();  // the calling thread's, for the feeder
  std::atomic<bool> is_cancelled_ = false;
  std::exception_ptr failure_;
};

}  // namespace tephra
