#include "runtime/context.hpp"

#include <system_error>

#include "core/error.hpp"
#include "runtime/write_record.hpp"

namespace tephra {
namespace {

constexpr std::size_t kLargestKept = std::size_t{1} << 30;

// For clean-up after a failure that is already on its way to the caller.
template <class Step>
void ignoring_errors(Step&& step) noexcept {
  try {
    step();
  } catch (const std::exception&) {
    return;
  }
}

template <class Attempt>
auto retrying_without_idle(ContextPool& pool, Attempt&& attempt) {
  try {
    return attempt();
  } catch (const Error& error) {
    if (!is_shortage(error)) throw;
  }
  pool.drop_idle();
  return attempt();
}

template <class Step>
void prepare(Step&& step) {
  try {
    step();
  } catch (const Error& error) {
    if (is_shortage(error)) throw Unprepared(error.status(), error.what());
    throw;
  }
}

}  // namespace

Context::Context(Device& device, ContextPool& pool) : device_(device), pool_(pool) {
  panel_queue();
  update_queue();
  require_headroom();
}

Context::~Context() {
  settle();
  shed();
}

void Context::shed() noexcept {
  ignoring_errors([&] { release(device_buffer_); });
  ignoring_errors([&] { release(pinned_buffer_); });
}

Queue& Context::queue(QueueRole role) {
  std::unique_ptr<Queue>& queue = queues_.at(static_cast<std::size_t>(role));
  if (!queue) prepare([&] { queue = device_.create_queue(role); });
  return *queue;
}

// A new thread starts on card 0, and would create a CUDA context there on returning to it.
Worker& Context::copy_thread(QueueRole role) {
  std::optional<Worker>& thread = role == QueueRole::upload ? uploader_ : downloader_;
  if (thread) return *thread;
  Worker* started = nullptr;
  prepare([&] { started = &thread.emplace(); });
  started->push([this] { device_.make_current(); });
  started->sync();
  return *started;
}

void Context::sync() {
  for (const auto& queue : queues_) {
    if (queue) queue->sync();
  }
}

void Context::settle() noexcept {
  for (const auto& queue : queues_) {
    if (queue) ignoring_errors([&] { queue->sync(); });
  }
}

std::size_t Context::room(int sharers) const {
  // A cap too small to hold the overhead as well applies to the workspace alone.
  const std::size_t overhead = device_.properties().overhead_bytes;
  const std::size_t cap = pool_.memory_cap_ - (pool_.memory_cap_ / 2 >= overhead ? overhead : 0);
  const std::size_t others = pool_.workspace_bytes_ - device_buffer_.bytes;
  const std::size_t free = device_.free_memory();
  const std::size_t spare = free - std::min(free / 2, overhead);
  return std::min(cap - std::min(cap, others), spare / sharers + device_buffer_.bytes);
}

void Context::trim() {
  if (device_buffer_.bytes > std::min(kLargestKept, pool_.memory_cap_ / ContextPool::kMaxIdle)) {
    release(device_buffer_);
  }
}

Arena Context::claim(const Arena& measure) {
  if (is_claimed_) throw Error(Status::unknown, "a call has claimed its workspace twice");
  Arena arena;
  try {
    arena.device_.base = reserve(device_buffer_, measure.device_.peak);
  } catch (const Error& error) {
    if (error.status() != Status::device_alloc) throw;
    throw WorkspaceUnavailable(error.what());
  }
  prepare([&] { arena.pinned_.base = reserve(pinned_buffer_, measure.pinned_.peak); });
  is_claimed_ = true;
  WriteRecord::note_workspace({device_buffer_.data, device_buffer_.bytes});
  WriteRecord::note_workspace({pinned_buffer_.data, pinned_buffer_.bytes});
  return arena;
}

std::byte* Context::reserve(Buffer& buffer, std::size_t bytes) {
  if (bytes <= buffer.bytes) return buffer.data;
  release(buffer);
  // Pinning is slow, so a slightly larger problem should find room.
  if (buffer.kind == Memory::pinned) bytes = round_up(static_cast<Index>(bytes), Index{1} << 18);
  const std::size_t charged = buffer.kind == Memory::device ? bytes : 0;
  retrying_without_idle(pool_, [&] { pool_.charge(charged); });
  try {
    buffer.data = static_cast<std::byte*>(pool_.allocate(buffer.kind, bytes));
  } catch (...) {
    pool_.workspace_bytes_ -= charged;
    throw;
  }
  buffer.bytes = bytes;
  if (buffer.kind == Memory::device) require_headroom(&buffer);
  return buffer.data;
}

// cuBLAS loads its kernels in the middle of a call, when it is too late to refuse.
void Context::require_headroom(Buffer* taken) {
  const std::size_t headroom = device_.properties().overhead_bytes / 8;
  if (headroom == 0 || device_.free_memory() >= headroom) return;
  pool_.drop_idle();
  if (device_.free_memory() >= headroom) return;
  if (taken != nullptr) release(*taken);
  throw WorkspaceUnavailable("this call would leave cuBLAS less than ", headroom,
                             " bytes for its kernels");
}

void Context::release(Buffer& buffer) {
  const Buffer old = std::exchange(buffer, {buffer.kind});
  if (old.kind == Memory::device) pool_.workspace_bytes_ -= old.bytes;
  if (old.data != nullptr) device_.release(old.kind, old.data);
}

ContextPool::ContextPool(Device& device, std::size_t memory_cap)
    : device_(device), memory_cap_(memory_cap) {
  idle_.reserve(kMaxIdle);
}

void* ContextPool::allocate(Memory kind, std::size_t bytes) {
  return retrying_without_idle(*this, [&] { return device_.allocate(kind, bytes); });
}

void ContextPool::drop_idle() {
  const std::scoped_lock lock(mutex_);
  idle_.clear();
}

std::unique_ptr<Context> ContextPool::acquire() {
  std::unique_ptr<Context> context;
  if (const std::scoped_lock lock(mutex_); !idle_.empty()) {
    context = std::move(idle_.back());
    idle_.pop_back();
  }
  if (!context) context = std::make_unique<Context>(device_, *this);
  context->panel_queue().follow(device_.default_queue());
  return context;
}

void ContextPool::recycle(std::unique_ptr<Context> context) {
  context->rest();
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < kMaxIdle) idle_.push_back(std::move(context));
}

ThreadPool& ContextPool::thread_pool() {
  const std::scoped_lock lock(mutex_);
  try {
    return threads_ ? *threads_ : threads_.emplace();
  } catch (const std::system_error& error) {
    throw Unprepared(Status::host_alloc, "cannot start a thread for copying: ", error.what());
  }
}

void ContextPool::charge(std::size_t bytes) {
  const std::size_t others = workspace_bytes_.fetch_add(bytes);
  if (bytes == 0 || others + bytes <= memory_cap_) return;
  workspace_bytes_ -= bytes;
  throw Error(Status::device_alloc, "this call needs ", bytes, " bytes of device workspace, ",
              others, " are in use, and MAGMA_DEVICE_MEMORY allows ", memory_cap_);
}

}  // namespace tephra
