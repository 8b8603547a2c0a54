// Changes to the environment, each for as long as the object lives.
#pragma once

#include <magma_v2.h>

#include <cstdlib>
#include <optional>
#include <string>

#include "support/routines.hpp"

namespace tephra::bench {

class Setting {
 public:
  Setting(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

// For a variable that only magma_init reads. Memory from the allocators outlives both restarts.
class Restart {
 public:
  Restart(const char* name, const std::string& value) : setting_(std::in_place, name, value) {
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

  std::optional<Setting> setting_;
};

}  // namespace tephra::bench
