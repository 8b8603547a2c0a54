// Runs a tester in this process, with its output captured.
#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>
#include <sstream>
#include <string>
#include <vector>

#include "tester/program.hpp"

namespace tephra::tester {

using Json = nlohmann::json;
using Tester = const char*;  // its name in a real precision, without the letter

struct Outcome {
  int status;
  std::string out;
  std::string err;
};

inline Outcome run(Tester tester, const std::string& flags, char precision = 'd') {
  std::string name = tester;
  if (name.starts_with("or") && (precision == 'c' || precision == 'z')) name.replace(0, 2, "un");
  std::vector<std::string> words{precision + name};
  std::istringstream text(flags);
  for (std::string word; text >> word;) words.push_back(word);

  ::testing::internal::CaptureStdout();
  ::testing::internal::CaptureStderr();
  const int status = run_program(words);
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
