// Starts the library anew with a variable that only magma_init reads, for a scope.
#pragma once

#include <magma_v2.h>

#include <optional>
#include <string>

#include "support/setting.hpp"
#include "support/storage.hpp"

namespace tephra::bench {

// Memory from the allocators outlives both restarts.
class Restart {
 public:
  Restart(const char* name, const std::string& value)
      : setting_(std::in_place, name, value.c_str()) {
    support::require_success("magma_init", restart());
  }
  Restart(const Restart&) = delete;
  Restart& operator=(const Restart&) = delete;
  ~Restart() {
    setting_.reset();
    restart();  // the library reports a failure, and so does every later call
  }

 private:
  static magma_int_t restart() {
    magma_finalize();
    return magma_init();
  }

  std::optional<support::Setting> setting_;
};

}  // namespace tephra::bench
