// What the tests of the C++ interface share.
#pragma once

#include <gtest/gtest.h>

#include <sstream>
#include <string>

#include "magma/magma.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::test {

template <class Array>
std::string printed(const Array& array) {
  std::ostringstream text;
  magma::print(text, array);
  return text.str();
}

// `work` throws an Error with this code and these phrases, and writes nothing on stderr.
template <class Work>
testing::AssertionResult throws(Work work, magma_int_t code,
                                std::initializer_list<const char*> phrases) {
  magma::current_device();  // starting may write a notice
  testing::AssertionResult result = testing::AssertionFailure() << "nothing was thrown";
  testing::internal::CaptureStderr();
  try {
    work();
  } catch (const magma::Error& error) {
    result = mentions(error.what(), phrases);
    if (error.code() != code) result = testing::AssertionFailure() << "code " << error.code();
  }
  const std::string written = testing::internal::GetCapturedStderr();
  return written.empty() ? result : testing::AssertionFailure() << "stderr has " << written;
}

}  // namespace tephra::test

#define EXPECT_ERROR(statement, code, ...) \
  EXPECT_TRUE(::tephra::test::throws([&] { static_cast<void>(statement); }, code, {__VA_ARGS__}))
#define EXPECT_ILLEGAL(statement, ...) EXPECT_ERROR(statement, MAGMA_ERR_ILLEGAL_VALUE, __VA_ARGS__)
