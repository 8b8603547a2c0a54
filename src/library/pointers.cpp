#include "library/pointers.hpp"

#include <cstdint>
#include <cstring>

#include "core/error.hpp"

namespace tephra::api {

void require_not_null(const char* name, const void* pointer) {
  if (pointer == nullptr) throw Error(Status::invalid_pointer, name, " is null");
}

void require_on_host(const Device& device, const char* name, const void* pointer) {
  require_not_null(name, pointer);
  const Residence residence = device.locate(pointer);
  if (residence == Residence::device) {
    throw Error(Status::invalid_pointer, name, " is in device memory, but must be on the host");
  }
  if (residence == Residence::managed && !device.properties().shares_managed_memory) {
    device.yield_managed_memory();
  }
}

void require_on_device(const Device& device, const char* name, const void* pointer) {
  require_not_null(name, pointer);
  if (device.locate(pointer) == Residence::pageable) {
    throw Error(
        Status::invalid_pointer, name,
        " is in pageable host memory, but must be in device memory, such as magma_malloc's");
  }
}

// Either fault would fail every later CUDA call of the process.
void require_on_device(const Device& device, const char* name, const void* pointer,
                       std::size_t alignment) {
  require_on_device(device, name, pointer);
  if (!device.can_reach(pointer)) {
    throw Error(Status::invalid_pointer, name, " is on a card that device ", device.index(),
                " cannot reach; call magma_setdevice first");
  }
  if (reinterpret_cast<std::uintptr_t>(pointer) % alignment != 0) {
    throw Error(Status::invalid_pointer, name, " is not aligned to ", alignment, " bytes");
  }
}

void* require_part(const Device& device, const void* parts, int index, std::size_t alignment) {
  require_on_host(device, "dA", parts);
  void* part = nullptr;
  std::memcpy(static_cast<void*>(&part),
              static_cast<const std::byte*>(parts) + index * sizeof(part), sizeof(part));
  const std::string name = concat("dA[", index, "]");
  require_on_device(device, name.c_str(), part, alignment);
  if (device.is_foreign(part)) {
    throw Error(Status::invalid_pointer, name, " is in the memory of another device than ",
                device.index(), "; call magma_setdevice before allocating it");
  }
  return part;
}

void require_on_host_throughout(const Device& device, const char* name, const void* pointer) {
  require_on_host(device, name, pointer);
  if (device.properties().shares_managed_memory || device.locate(pointer) != Residence::managed)
    return;
  throw Error(Status::invalid_pointer, name,
              " is in managed memory, which this system's CPU cannot touch while a kernel runs; "
              "call the _gpu routine, or use ordinary memory");
}

}  // namespace tephra::api
