#include "runtime/interrupted.hpp"

#include <cstdio>

#include "runtime/context.hpp"
#include "runtime/write_record.hpp"

namespace tephra {
namespace {

// Unlike an Error it needs no heap, which may be what has run out.
class Interrupted final : public std::exception {
 public:
  explicit Interrupted(const char* cause) {
    std::snprintf(message_.data(), message_.size(), "%s", cause);
  }

  const char* what() const noexcept override { return message_.data(); }

 private:
  std::array<char, 400> message_{};
};

}  // namespace

void interrupt_if_shortage(const std::exception& failure) {
  WriteRecord::note_write_to_operands();
  if (dynamic_cast<const std::bad_alloc*>(&failure) != nullptr) {
    throw Interrupted("cannot allocate host memory");
  }
  const auto* error = dynamic_cast<const Error*>(&failure);
  if (error != nullptr && is_shortage(*error)) throw Interrupted(error->what());
}

}  // namespace tephra
