// What the tests of the C interface share.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <initializer_list>
#include <optional>
#include <string>
#include <vector>

#include "magma_v2.h"
#include "settings.hpp"

namespace tephra::test {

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

// Three logical devices of the back end under test.
class ThreeDevices : public testing::Test {
 protected:
  Setting devices_{"MAGMA_DEVICES", logical_devices(3).c_str()};
  std::optional<Initialized> library_{std::in_place};
};

inline magma_device_t current_device() {
  magma_device_t device = -1;
  EXPECT_EQ(magma_getdevice(&device), MAGMA_SUCCESS);
  return device;
}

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

class PinnedArray {
 public:
  explicit PinnedArray(const std::vector<double>& entries) : size_(entries.size()) {
    EXPECT_EQ(magma_dmalloc_pinned(&data_, size_), MAGMA_SUCCESS);
    std::copy(entries.begin(), entries.end(), data_);
  }
  PinnedArray(const PinnedArray&) = delete;
  PinnedArray& operator=(const PinnedArray&) = delete;
  ~PinnedArray() { EXPECT_EQ(magma_free_pinned(data_), MAGMA_SUCCESS); }

  double* data() const { return data_; }
  std::vector<double> entries() const { return {data_, data_ + size_}; }

 private:
  std::size_t size_;
  double* data_ = nullptr;
};

// Keeps a queue of the current device busy, so that a call that does not wait for it overtakes it.
class Backlog {
 public:
  explicit Backlog(magma_queue_t queue) {
    for (int copy = 0; copy < 200; ++copy) {
      EXPECT_EQ(magma_dsetvector_async(kSize, from_.data(), 1, to_.data(), 1, queue), 0);
    }
  }

 private:
  static constexpr magma_int_t kSize = 1 << 17;
  PinnedArray from_{std::vector<double>(kSize)};
  DeviceArray to_{std::vector<double>(kSize)};
};

inline bool near(const std::vector<double>& x, const std::vector<double>& y) {
  return std::ranges::equal(x, y, [](double a, double b) { return std::abs(a - b) < 1e-14; });
}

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
