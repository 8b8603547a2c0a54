// Runs a tester in this process, with its output captured.
#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "testers.hpp"

namespace tephra::tester {

using Json = nlohmann::json;
using Tester = EntryPoint*;

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

inline Outcome run(Tester tester, const std::string& flags, char precision = 'd') {
  std::vector<std::string> words{"tester"};
  std::istringstream text(flags);
  for (std::string word; text >> word;) words.push_back(word);
  std::vector<char*> argv(words.size());
  for (std::size_t i = 0; i < words.size(); ++i) argv[i] = words[i].data();

  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  const int status = tester(precision, static_cast<int>(argv.size()), argv.data());
  return {status, ::testing::internal::GetCapturedStdout(),
          ::testing::internal::GetCapturedStderr()};
}

// Errors are looked for on stderr, and everything else on stdout.
inline void expect(const Outcome& outcome, int status, const std::string& text) {
  EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
  EXPECT_NE((status == 2 ? outcome.err : outcome.out).find(text), std::string::npos)
      << "no '" << text << "' in\n"
      << outcome.out << outcome.err;
}

inline Json run_json(Tester tester, const std::string& flags) {
  return Json::parse(run(tester, flags + " --json").out);
}

}  // namespace tephra::tester
