#include "api/arguments.hpp"

#include <cstdint>
#include <cstring>

#include "core/error.hpp"

namespace tephra::api {

void reject(const Argument& argument, std::string_view requirement) {
  throw Error(static_cast<Status>(-argument.position), "argument ", argument.position, " (",
              argument.name, ") is ", argument.value, ", but must be ", requirement);
}

void require_at_least(const Argument& argument, Index least) {
  require_length(argument, least);
  if (argument.value > kMaxDimension) {
    reject(argument, concat("at most ", kMaxDimension, ", even with MAGMA_ILP64"));
  }
}

void require_length(const Argument& argument, Index least) {
  if (argument.value < least) reject(argument, concat("at least ", least));
}

Uplo require_triangle(const Argument& uplo) {
  if (uplo.value == MagmaLower) return Uplo::lower;
  if (uplo.value == MagmaUpper) return Uplo::upper;
  reject(uplo, "MagmaLower or MagmaUpper");
}

Op require_op(const Argument& trans) {
  if (trans.value == MagmaNoTrans) return Op::none;
  if (trans.value == MagmaTrans) return Op::transpose;
  if (trans.value == MagmaConjTrans) return Op::adjoint;
  reject(trans, "MagmaNoTrans, MagmaTrans or MagmaConjTrans");
}

Side require_side(const Argument& side) {
  if (side.value == MagmaLeft) return Side::left;
  if (side.value == MagmaRight) return Side::right;
  reject(side, "MagmaLeft or MagmaRight");
}

Diag require_diag(const Argument& diag) {
  if (diag.value == MagmaNonUnit) return Diag::non_unit;
  if (diag.value == MagmaUnit) return Diag::unit;
  reject(diag, "MagmaNonUnit or MagmaUnit");
}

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

}  // namespace tephra::api
