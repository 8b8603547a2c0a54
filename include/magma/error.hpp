// The exceptions of the C++ interface.
#pragma once

#include <cstdint>
#include <sstream>
#include <stdexcept>
#include <string>

#include "magma_types.h"

namespace magma {

using Index = std::int64_t;

class Error : public std::runtime_error {
 public:
  Error(magma_int_t code, const std::string& message) : std::runtime_error(message), code_(code) {}

  // As the C interface gives it. Bad shapes and slices have MAGMA_ERR_ILLEGAL_VALUE.
  magma_int_t code() const noexcept { return code_; }

 private:
  magma_int_t code_;
};

// A matrix is singular, or not positive definite. The code is LAPACK's positive info.
class FactorizationError : public Error {
 public:
  using Error::Error;

  // Where the factorization broke down, counted from 0.
  Index column() const noexcept { return code() - 1; }
};

namespace detail {

template <class... Pieces>
std::string concat(const Pieces&... pieces) {
  std::ostringstream text;
  (text << ... << pieces);
  return text.str();
}

template <class... Pieces>
void require(bool condition, const Pieces&... message) {
  if (!condition) throw Error(MAGMA_ERR_ILLEGAL_VALUE, concat(message...));
}

}  // namespace detail
}  // namespace magma
