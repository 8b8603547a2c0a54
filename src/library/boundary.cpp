#include "library/boundary.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <new>
#include <utility>

#include "core/error.hpp"
#include "runtime/write_record.hpp"

namespace tephra::api {
namespace {

// Reporting needs no heap, which may be what has run out.
using Line = std::array<char, 4608>;

// Trivially destructible, so that a thread can fail while it ends.
struct ThreadErrors {
  Line latest{};
  bool held = false;
  magma_int_t held_code = MAGMA_SUCCESS;
};

constinit thread_local ThreadErrors thread_errors;

Line compose(const char* routine, std::string_view message, const char* ending) noexcept {
  constexpr std::size_t kLongestMessage = 4000;  // leaves room for the ending
  Line line{};
  const int length = static_cast<int>(std::min(message.size(), kLongestMessage));
  // NOLINTNEXTLINE(bugprone-suspicious-stringview-data-usage): the format has the length
  std::snprintf(line.data(), line.size(), "%s: %.*s%s", routine, length, message.data(), ending);
  // Messages quote the values of settings, which can hold anything.
  std::ranges::replace_if(
      line, [](unsigned char letter) { return letter != '\0' && letter < ' '; }, ' ');
  return line;
}

// Refused arguments and settings precede all work, so they need no such remark.
const char* state_of_operands(int code) noexcept {
  const WriteRecord* const record = WriteRecord::current();
  if (record == nullptr) return "";
  if (record->has_written()) {
    return "; the call had begun, and may have overwritten some of its operands";
  }
  const bool is_fault =
      code == MAGMA_ERR_HOST_ALLOC || code == MAGMA_ERR_DEVICE_ALLOC || code == MAGMA_ERR_UNKNOWN;
  return is_fault ? "; the call has not changed its operands" : "";
}

// One write, so that threads do not interleave.
void write_line(const Line& line) noexcept { std::fprintf(stderr, "%s\n", line.data()); }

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
  const char* const operands = state_of_operands(code);
  std::array<char, 512> ending{};
  if (call.function != nullptr && call.file != nullptr) {
    std::snprintf(ending.data(), ending.size(), "%s (error %d, in %s at %s:%d)", operands, code,
                  call.function, call.file, call.line);
  } else {
    std::snprintf(ending.data(), ending.size(), "%s (error %d)", operands, code);
  }
  const bool out_of_memory = dynamic_cast<const std::bad_alloc*>(&failure) != nullptr;
  thread_errors.latest = compose(
      call.routine, out_of_memory ? "cannot allocate host memory" : failure.what(), ending.data());
  if (thread_errors.held) {
    thread_errors.held_code = code;
  } else {
    write_line(thread_errors.latest);
  }
  return code;
}

void notify(const char* routine, std::string_view message) noexcept {
  write_line(compose(routine, message, ""));
}

const char* last_error() noexcept { return thread_errors.latest.data(); }

void hold_errors() noexcept { thread_errors.held = true; }

magma_int_t release_errors() noexcept {
  thread_errors.held = false;
  return std::exchange(thread_errors.held_code, MAGMA_SUCCESS);
}

}  // namespace tephra::api
