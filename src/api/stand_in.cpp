// What the stand-ins ask of the library. No header declares these, and any release may change them.
#include "library/boundary.hpp"
#include "library/library.hpp"
#include "runtime/write_record.hpp"

using namespace tephra;
using namespace tephra::api;

#pragma GCC visibility push(default)
extern "C" {

// Runs call(argument), which calls the library on this thread, and returns whether that has issued
// a write to either array.
bool magma_private_call_writes(void (*call)(void*), void* argument, const void* a,
                               std::size_t a_bytes, const void* b, std::size_t b_bytes) {
  const std::array operands{WriteRecord::Bytes(static_cast<const std::byte*>(a), a_bytes),
                            WriteRecord::Bytes(static_cast<const std::byte*>(b), b_bytes)};
  WriteRecord record(operands);
  const WriteRecord::Scope scope(&record);
  call(argument);
  return record.has_written();
}

// What the speed of the current device follows from.
magma_int_t magma_private_describe_device(int* architecture, int* multiprocessors,
                                          int* double_slowdown) {
  return guarded("magma_init", [&] {
    const DeviceProperties& device = Library::get().current().properties();
    *architecture = device.architecture;
    *multiprocessors = device.multiprocessors;
    *double_slowdown = device.double_slowdown;
  });
}
}
#pragma GCC visibility pop
