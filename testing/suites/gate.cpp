#include "suites/gate.hpp"

#include <gtest/gtest.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <memory>

namespace tephra::suites {
namespace {

std::atomic<bool> gate_is_closed;
std::atomic<void*> locked_page;
const auto page_bytes = static_cast<std::size_t>(sysconf(_SC_PAGESIZE));
struct sigaction earlier_action;

void wait_at_gate(void* /*unused*/) {
  for (int waited = 0; gate_is_closed && waited < 20000; ++waited) poll(nullptr, 0, 1);
  gate_is_closed = false;
}

void on_locked_page(int /*signal*/) {
  sigaction(SIGSEGV, &earlier_action, nullptr);
  wait_at_gate(nullptr);
  mprotect(locked_page, page_bytes, PROT_READ | PROT_WRITE);
}

}  // namespace

Gate::Gate(magma_queue_t queue) : queue_(queue) {
  gate_is_closed = true;
#ifdef MAGMA_HAVE_CUDA
  if (magma_getdevice_arch() != 0) {
    EXPECT_EQ(cudaLaunchHostFunc(magma_queue_get_cuda_stream(queue), wait_at_gate, nullptr),
              cudaSuccess);
    return;
  }
#endif
  stall_a_copy();
}

// The interface has no callbacks, so the queue's thread is made to read a page that is locked.
void Gate::stall_a_copy() {
  std::size_t bytes = 2 * page_bytes;
  EXPECT_EQ(magma_malloc_pinned(&source_, bytes), 0);
  EXPECT_EQ(magma_malloc(&target_, 1), 0);
  void* page = source_;
  locked_page = std::align(page_bytes, page_bytes, page, bytes);
  struct sigaction action {};
  action.sa_handler = on_locked_page;
  EXPECT_EQ(sigaction(SIGSEGV, &action, &earlier_action), 0);
  EXPECT_EQ(mprotect(page, page_bytes, PROT_NONE), 0);
  EXPECT_EQ(magma_setvector_async(1, 1, page, 1, target_, 1, queue_), 0);
}

Gate::~Gate() {
  gate_is_closed = false;
  EXPECT_EQ(magma_queue_sync(queue_), 0);
  magma_free(target_);
  magma_free_pinned(source_);
}

bool Gate::holds() { return gate_is_closed; }

}  // namespace tephra::suites
