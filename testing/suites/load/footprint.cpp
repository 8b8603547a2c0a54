#include "footprint.hpp"

#include <dlfcn.h>
#include <magma_v2.h>
#include <malloc.h>

#include <fstream>
#include <stdexcept>
#include <string>

namespace tephra::test {
namespace {

std::int64_t process_status(const std::string& field) {
  std::ifstream status("/proc/self/status");
  for (std::string line; std::getline(status, line);) {
    if (line.starts_with(field)) return std::stoll(line.substr(field.size()));
  }
  throw std::runtime_error("/proc/self/status lacks " + field);
}

std::int64_t card_bytes_in_use() {
  std::size_t free = 0;
  std::size_t total = 0;
#ifdef MAGMA_HAVE_CUDA
  if (magma_getdevice_arch() != 0 && cudaMemGetInfo(&free, &total) != cudaSuccess) {
    throw std::runtime_error("cudaMemGetInfo failed");
  }
#endif
  return static_cast<std::int64_t>(total - free);
}

}  // namespace

Footprint Footprint::now() {
  Footprint footprint{.card_bytes = card_bytes_in_use(), .threads = process_status("Threads:")};
  // A sanitizer has a heap of its own, in which freed memory stays resident.
  if (void* const sanitizers = dlsym(RTLD_DEFAULT, "__sanitizer_get_current_allocated_bytes")) {
    footprint.heap_bytes =
        static_cast<std::int64_t>(reinterpret_cast<std::size_t (*)()>(sanitizers)());
    return footprint;
  }
  const auto heap = mallinfo2();
  footprint.heap_bytes = static_cast<std::int64_t>(heap.uordblks + heap.hblkhd);
  footprint.resident_bytes = process_status("VmRSS:") * 1024;
  return footprint;
}

Footprint operator-(const Footprint& after, const Footprint& before) {
  return {after.heap_bytes - before.heap_bytes, after.resident_bytes - before.resident_bytes,
          after.card_bytes - before.card_bytes, after.threads - before.threads};
}

std::ostream& operator<<(std::ostream& out, const Footprint& footprint) {
  return out << footprint.heap_bytes << " bytes of heap, " << footprint.resident_bytes
             << " resident, " << footprint.card_bytes << " on the card, " << footprint.threads
             << " threads";
}

}  // namespace tephra::test
