#include <dlfcn.h>

#include <cstdlib>

#include "standin/common/process.hpp"

// Any thread may exit while another loads cuBLAS, whose exit handlers must not run in the middle of
// its constructors. No handler of ours can come before them, and only this reaches every thread.
extern "C" [[gnu::visibility("default")]] void exit(int status) noexcept {
  tephra::standin::wait_for_calls_before_exit();
  reinterpret_cast<void (*)(int)>(dlsym(RTLD_NEXT, "exit"))(status);
  std::abort();
}
