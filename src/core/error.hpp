// Failures inside the library. The C boundary turns them into a code and a message.
#pragma once

#include <sstream>
#include <stdexcept>
#include <string>

namespace tephra {

// The values are MAGMA's error codes.
enum class Status : int {
  not_initialized = -101,
  not_supported = -103,
  illegal_value = -104,
  not_found = -105,
  host_alloc = -112,
  device_alloc = -113,
  invalid_pointer = -115,
  unknown = -116,
  not_finite = -118,
};

template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  std::ostringstream text;
  (text << ... << pieces);
  return text.str();
}

class Error : public std::runtime_error {
 public:
  template <class... Pieces>
  explicit Error(Status status, const Pieces&... message)
      : std::runtime_error(concat(message...)), status_(status) {}

  Status status() const { return status_; }

 private:
  Status status_;
};

}  // namespace tephra
