// The entry points' own work, which every call pays for, stays off the heap.
#include <new>

#include "fixture.hpp"

namespace {
thread_local int allocations = 0;
}

// Not inlined, so that the compiler does not pair one's malloc with the other's delete.
[[gnu::noinline]] void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(std::max<std::size_t>(bytes, 1))) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept {
  std::free(memory);
}

namespace tephra::test {
namespace {

TEST(Allocation, ChecksAndSettingsMakeNone) {
  const Setting panel("MAGMA_PANEL", "cpu");
  const Setting nb("MAGMA_NB", "00000000000000000000000064");  // too long for a short string
  const int at_start = allocations;
  const Initialized library;
  const int after_init = allocations;
  ASSERT_GT(after_init, at_start) << "the library's allocations are not being counted";

  magma_int_t info = -1;
  magma_dgetrf_gpu(0, 0, nullptr, 1, nullptr, &info);
  const magma_int_t block_size = magma_get_dgeqrf_nb(1000, 1000);
  EXPECT_EQ(allocations, after_init);
  EXPECT_EQ(info, 0);
  EXPECT_EQ(block_size, 64);
}

}  // namespace
}  // namespace tephra::test
