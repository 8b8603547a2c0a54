// Runs part of a test in the child of a plain fork, which GoogleTest's death tests here avoid.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdio>

namespace tephra::test {

// An alarm ends a child that hangs.
template <class Checks>
testing::AssertionResult passes_in_a_child(Checks&& checks) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(120);
    checks();
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  if (child > 0) waitpid(child, &status, 0);
  if (status == 0) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the child ended with status " << status;
}

}  // namespace tephra::test
