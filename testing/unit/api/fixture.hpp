// What the tests of the C interface share.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdlib>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "magma_v2.h"

namespace tephra::test {

// Sets an environment variable for a scope. Null unsets it.
class Setting {
 public:
  Setting(const char* name, const char* value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    set(value);
  }
  Setting(const Setting&) = delete;
  Setting& operator=(const Setting&) = delete;
  ~Setting() { set(before_ ? before_->c_str() : nullptr); }

  void set(const char* value) const {
    if (value == nullptr) {
      unsetenv(name_);
    } else {
      setenv(name_, value, 1);
    }
  }

 private:
  const char* name_;
  std::optional<std::string> before_;
};

// Keeps the library initialized for a scope.
struct Initialized {
  Initialized() { EXPECT_EQ(magma_init(), MAGMA_SUCCESS); }
  Initialized(const Initialized&) = delete;
  Initialized& operator=(const Initialized&) = delete;
  ~Initialized() { EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS); }
};

class WithLibrary : public testing::Test {
  Initialized library_;
};

class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<double>& entries)
      : size_(static_cast<magma_int_t>(entries.size())) {
    EXPECT_EQ(magma_dmalloc(&data_, entries.size()), MAGMA_SUCCESS);
    EXPECT_EQ(magma_dsetvector(size_, entries.data(), 1, data_, 1, nullptr), MAGMA_SUCCESS);
  }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { EXPECT_EQ(magma_free(data_), MAGMA_SUCCESS); }

  double* data() const { return data_; }

  std::vector<double> entries() const {
    std::vector<double> copy(size_);
    EXPECT_EQ(magma_dgetvector(size_, data_, 1, copy.data(), 1, nullptr), MAGMA_SUCCESS);
    return copy;
  }

 private:
  magma_int_t size_;
  double* data_ = nullptr;
};

inline testing::AssertionResult mentions(const std::string& text,
                                         std::initializer_list<const char*> phrases) {
  for (const char* phrase : phrases) {
    if (text.find(phrase) == std::string::npos) {
      return testing::AssertionFailure() << '"' << phrase << "\" is missing from: " << text;
    }
  }
  return testing::AssertionSuccess();
}

inline testing::AssertionResult reported(long long code, long long expected,
                                         std::initializer_list<const char*> phrases) {
  const std::string text = testing::internal::GetCapturedStderr();
  if (code != expected) return testing::AssertionFailure() << "returned " << code << ": " << text;
  if (std::count(text.begin(), text.end(), '\n') != 1) {
    return testing::AssertionFailure() << "not one line: " << text;
  }
  return mentions(text, phrases);
}

}  // namespace tephra::test

// The call returns `code` and writes one line on stderr, which holds each of the phrases.
#define EXPECT_REPORTS(call, code, ...) \
  EXPECT_TRUE(                          \
      (testing::internal::CaptureStderr(), ::tephra::test::reported(call, code, {__VA_ARGS__})))

#define STDOUT_OF(call) \
  (testing::internal::CaptureStdout(), call, testing::internal::GetCapturedStdout())
