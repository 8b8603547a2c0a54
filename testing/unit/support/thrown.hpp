#pragma once

#include <optional>

#include "core/error.hpp"

namespace tephra::test {

// The status of the Error that `work` throws, if it throws one.
template <class Work>
std::optional<Status> status_thrown_by(Work&& work) {
  try {
    work();
  } catch (const Error& error) {
    return error.status();
  }
  return std::nullopt;
}

}  // namespace tephra::test
