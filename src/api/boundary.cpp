#include "api/boundary.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <new>

#include "core/error.hpp"
#include "magma_auxiliary.h"

namespace tephra::api {
namespace {

// Needs no heap, which may be what has run out, and writes once, so that threads do not interleave.
void write_line(const char* routine, std::string_view message, const char* ending) noexcept {
  std::array<char, 4096> text{};
  const std::size_t length = std::min(message.size(), text.size() - 1);
  // Messages quote the values of settings, which can hold anything.
  const auto is_control = [](unsigned char letter) { return letter < ' '; };
  std::replace_copy_if(message.begin(), message.begin() + length, text.begin(), is_control, ' ');
  std::fprintf(stderr, "%s: %s%s\n", routine, text.data(), ending);
}

}  // namespace

magma_int_t code_of(const std::exception& failure) noexcept {
  if (const auto* error = dynamic_cast<const Error*>(&failure)) {
    return static_cast<magma_int_t>(error->status());
  }
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&failure) != nullptr;
  return out_of_memory ? MAGMA_ERR_HOST_ALLOC : MAGMA_ERR_UNKNOWN;
}

magma_int_t report(const Call& call, const std::exception& failure) noexcept {
  const int code = static_cast<int>(code_of(failure));
  std::array<char, 512> ending{};
  if (call.function != nullptr && call.file != nullptr) {
    std::snprintf(ending.data(), ending.size(), " (error %d, in %s at %s:%d)", code, call.function,
                  call.file, call.line);
  } else {
    std::snprintf(ending.data(), ending.size(), " (error %d)", code);
  }
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&failure) != nullptr;
  write_line(call.routine, out_of_memory ? magma_strerror(code) : failure.what(), ending.data());
  return code;
}

void notify(const char* routine, std::string_view message) noexcept {
  write_line(routine, message, "");
}

}  // namespace tephra::api

extern "C" const char* magma_strerror(magma_int_t code) {
  if (code > 0) return "the matrix is singular or not positive definite";
  if (code < 0 && code > MAGMA_ERR) return "invalid argument";
  switch (code) {
    case MAGMA_SUCCESS:
      return "success";
    case MAGMA_ERR:
      return "unspecified error";
    case MAGMA_ERR_NOT_INITIALIZED:
      return "not initialized";
    case MAGMA_ERR_NOT_SUPPORTED:
      return "not supported";
    case MAGMA_ERR_ILLEGAL_VALUE:
      return "illegal value";
    case MAGMA_ERR_NOT_FOUND:
      return "not found";
    case MAGMA_ERR_HOST_ALLOC:
      return "cannot allocate host memory";
    case MAGMA_ERR_DEVICE_ALLOC:
      return "cannot allocate device memory";
    case MAGMA_ERR_INVALID_PTR:
      return "invalid pointer";
    case MAGMA_ERR_UNKNOWN:
      return "unknown error";
    case MAGMA_ERR_NOT_IMPLEMENTED:
      return "not implemented";
    default:
      return "unknown error code";
  }
}
