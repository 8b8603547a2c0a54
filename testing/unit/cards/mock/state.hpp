// What the parts of the mock share. Hold a Call while using any of it.
#pragma once

#include <array>
#include <list>
#include <map>
#include <mutex>
#include <optional>
#include <set>

#include "machine.hpp"

// The driver's header leaves this type open.
struct CUctx_st {
  int card = 0;
  int multiprocessors = 0;
  unsigned long long id = 0;  // 0 while it does not exist
};

namespace tephra::mock {

// A stream, an event or a cuBLAS handle.
struct Handle {
  CUcontext context;
  unsigned long long context_id;
  bool is_destroyed = false;
  cudaStream_t stream = nullptr;  // of a cuBLAS handle

  bool is_alive() const { return !is_destroyed && context->id == context_id; }
};

struct Allocation {
  std::size_t bytes;
  cudaMemoryType type;
  int card;
};

// What a card's primary context holds, for its green contexts too.
struct CardState {
  std::map<const void*, int> shared_limits;  // of the kernels whose limit was raised
  std::set<const void*> large_cluster_kernels;
  std::set<int> peers;
};

struct Machine {
  std::vector<Card> cards{Card{}};
  std::map<int, CardState> states;
  std::list<CUctx_st> green_contexts;
  std::list<Handle> handles;  // dead ones stay, so that their use is noticed
  std::map<const std::byte*, Allocation> allocations;
  std::map<Launch, std::pair<cudaError_t, int>> refusals;  // and the most blocks that pass
  std::optional<CapturedStream> capture;
  std::vector<LaunchRecord> launches;
  std::vector<std::string> violations;
};

Machine& machine();

// One call of the mocked interface. It holds the machine's lock.
class Call {
 public:
  explicit Call(const char* name);

  // Records a broken rule, and returns `error`.
  cudaError_t violate(const std::string& rule, cudaError_t error = cudaErrorInvalidValue) const;

  // As the runtime does, this creates the primary context if the thread has no live one.
  cudaError_t enter_context() const;

  // For calls that a capture in global mode forbids to other threads.
  cudaError_t enter_unsafely() const;

  // The handle must be alive and of the current context. A null stream is the default one.
  cudaError_t use(const void* handle) const;
  cudaError_t use_alive(const void* handle) const;

  template <class Opaque>
  cudaError_t create(Opaque* result) const {
    if (const cudaError_t error = enter_context()) return error;
    *result = static_cast<Opaque>(new_handle());
    return cudaSuccess;
  }
  cudaError_t destroy(void* handle) const;

  // Device memory must be the current card's or, for a copy, a connected peer's.
  enum class By { kernel, copy };
  cudaError_t touch(const void* pointer, By by) const;

 private:
  static void* new_handle();

  const char* name_;
  std::unique_lock<std::recursive_mutex> lock_;
};

int current_card();
const Allocation* allocation_at(const void* pointer);
void free_memory_of(int card);
void let_host_touch_managed_memory(bool allowed);

}  // namespace tephra::mock
