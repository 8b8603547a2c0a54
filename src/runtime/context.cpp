#include "runtime/context.hpp"

#include "core/error.hpp"

namespace tephra {
namespace {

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
    if (error.status() != Status::device_alloc && error.status() != Status::host_alloc) throw;
  }
  pool.drop_idle();
  return attempt();
}

}  // namespace

Context::Context(Device& device, ContextPool& pool)
    : device_(device),
      pool_(pool),
      panel_queue_(device.create_queue(QueueRole::panel)),
      update_queue_(device.create_queue(QueueRole::update)) {
  for (auto& event : events_) event = device.create_event(Timing::off);
}

Context::~Context() {
  ignoring_errors([&] { panel_queue_->sync(); });
  ignoring_errors([&] { update_queue_->sync(); });
  ignoring_errors([&] { release(device_buffer_); });
  ignoring_errors([&] { release(pinned_buffer_); });
}

std::byte* Context::reserve(Buffer& buffer, std::size_t bytes) {
  if (bytes <= buffer.bytes) return buffer.data;
  release(buffer);
  const std::size_t charged = buffer.kind == Memory::device ? bytes : 0;
  retrying_without_idle(pool_, [&] { pool_.charge(charged); });
  try {
    buffer.data = static_cast<std::byte*>(pool_.allocate(buffer.kind, bytes));
  } catch (...) {
    pool_.workspace_bytes_ -= charged;
    throw;
  }
  buffer.bytes = bytes;
  return buffer.data;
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
  Event& caller_done = context->event(Context::Signal::caller_done);
  device_.default_queue().record(caller_done);
  context->panel_queue().wait(caller_done);
  return context;
}

void ContextPool::recycle(std::unique_ptr<Context> context) {
  context->panel_queue().sync();
  context->update_queue().sync();
  const std::scoped_lock lock(mutex_);
  if (idle_.size() < kMaxIdle) idle_.push_back(std::move(context));
}

void ContextPool::charge(std::size_t bytes) {
  const std::size_t others = workspace_bytes_.fetch_add(bytes);
  if (bytes == 0 || others + bytes <= memory_cap_) return;
  workspace_bytes_ -= bytes;
  throw Error(Status::device_alloc, "this call needs ", bytes, " bytes of device workspace, ",
              others, " are in use, and MAGMA_DEVICE_MEMORY allows ", memory_cap_);
}

}  // namespace tephra
