// Faults of the system's memory and threads, and of the host back end's queues.
#include <cerrno>
#include <new>
#include <system_error>

#include "backend/host/host_queue.hpp"
#include "core/error.hpp"
#include "injection.hpp"

namespace tephra::test {
namespace {

class QueueFaults final : public Observer {
 public:
  QueueFaults() { observers().push_back(this); }

  void submitting(Queue* queue, const Operation& operation) override {
    auto* const host_queue = dynamic_cast<host::HostQueue*>(queue);
    if (host_queue == nullptr) return;
    const char* name = operation.name;
    fail_if_due(queue, std::string_view(name) == "transfer" ? Fault::copy : Fault::launch, name);
    if (strikes(Fault::late, name)) host_queue->submit([name] { fail(name); });
  }

  void recorded(Queue& queue, Event& /*event*/) override {
    fail_if_due(&queue, Fault::order, "recording");
  }

  void waited(Queue* queue, Event& /*event*/) override {
    fail_if_due(queue, Fault::order, "waiting");
  }

 private:
  static void fail(const char* name) { throw Error(Status::unknown, name, " failed"); }

  static void fail_if_due(Queue* queue, Fault fault, const char* name) {
    if (dynamic_cast<host::HostQueue*>(queue) != nullptr && strikes(fault, name)) fail(name);
  }
};

QueueFaults queue_faults;

// The blocks from posix_memalign, since free takes others too.
constinit std::array<std::atomic<void*>, 64> blocks{};

bool replace_block(void* from, void* to) {
  for (std::atomic<void*>& block : blocks) {
    void* expected = from;
    if (block == from && block.compare_exchange_strong(expected, to)) return true;
  }
  return false;
}

}  // namespace

// The labels are the linker's names for a wrapper and for what it wraps.
#define TEPHRA_WRAPPED(Result, name, symbol, ...)           \
  Result real_##name(__VA_ARGS__) asm("__real_" symbol);    \
  Result wrapped_##name(__VA_ARGS__) asm("__wrap_" symbol); \
  Result wrapped_##name(__VA_ARGS__)

TEPHRA_WRAPPED(int, memalign, "posix_memalign", void** block, std::size_t alignment,
               std::size_t bytes) {
  if (strikes(Fault::memory, "cannot allocate")) return ENOMEM;
  const int result = real_memalign(block, alignment, bytes);
  if (result != 0) return result;
  // A block for which the table has no room is never counted as freed.
  replace_block(nullptr, *block);
  count(Resource::memory, 1);
  return 0;
}

TEPHRA_WRAPPED(void, free, "free", void* block) {
  if (block != nullptr && replace_block(block, nullptr)) count(Resource::memory, -1);
  real_free(block);
}

TEPHRA_WRAPPED(void*, operator_new, "_Znwm", std::size_t bytes) {
  if (strikes(Fault::heap, "memory")) throw std::bad_alloc();
  return real_operator_new(bytes);
}

// Wrapping pthread_create would not reach the C++ runtime, which is linked dynamically. The state
// is a unique_ptr to a private type, and the ABI passes it by address.
TEPHRA_WRAPPED(void, start_thread, TEPHRA_START_THREAD, std::thread* thread, void* state,
               void (*depend)()) {
  if (strikes(Fault::queue, "cannot start a thread")) {
    throw std::system_error(EAGAIN, std::generic_category());
  }
  real_start_thread(thread, state, depend);
  count(Resource::thread, 1);
}

TEPHRA_WRAPPED(void, join, "_ZNSt6thread4joinEv", std::thread* thread) {
  real_join(thread);
  count(Resource::thread, -1);
}

}  // namespace tephra::test
