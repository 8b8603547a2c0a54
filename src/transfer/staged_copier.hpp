// Copies data in one direction between the host and a device, on a thread of its own, so that the
// caller goes on submitting work. Pageable memory passes through pinned buffers.
#pragma once

#include <atomic>
#include <future>
#include <vector>

#include "core/options.hpp"
#include "runtime/write_record.hpp"
#include "transfer/ring.hpp"

namespace tephra {

// Yields a mark once the work that it stands for has been submitted.
using FutureMark = std::shared_future<Mark>;

FutureMark future_of(Mark mark);

struct Copy {
  Region host;
  Region device;
  Index element_bytes = 1;
  Part part = Part::all;  // all that a download writes
};

class StagedCopier {
 public:
  struct Options {
    bool host_is_pinned;
    bool own_thread;  // else a copy starts when its mark is asked for, which saves wake-ups
  };

  // `direction` is upload or download.
  StagedCopier(Context& context, QueueRole direction, ThreadPool& threads, HostView<std::byte> ring,
               Options options);
  StagedCopier(const StagedCopier&) = delete;
  StagedCopier& operator=(const StagedCopier&) = delete;

  // Drops the writes to the host that have not begun. Only a failed call leaves any, and it may
  // still be able to hand its matrix back unchanged.
  ~StagedCopier();

  // Copies are made in order. One that fails hands its exception to its future and to all
  // later ones, so the last future stands for all.
  FutureMark submit(std::vector<Copy> copies, FutureMark after);

 private:
  // A chunk on its way from the device into a buffer.
  struct Arrival {
    Ring::Buffer* buffer;
    Copy copy;
    Range bytes;
    Range cols;
  };

  void upload(const std::vector<Copy>& copies, const Mark& after);
  void download(const std::vector<Copy>& copies);
  void unpack(const Arrival& arrival);

  Queue& queue_;
  Worker* copy_thread_;
  ThreadPool& threads_;
  Ring ring_;
  QueueRole direction_;
  bool host_is_pinned_;
  WriteRecord* record_ = WriteRecord::current();  // the calling thread's, for the copy thread
  std::atomic<bool> is_cancelled_ = false;
  std::exception_ptr failure_;
};

}  // namespace tephra
