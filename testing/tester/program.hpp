// magma_tester, the one program behind every tester.
#pragma once

#include <string>
#include <vector>

namespace tephra::tester {

// Runs the tester that the first word is named after, or else the second. Returns the exit status.
[[gnu::visibility("default")]] int run_program(const std::vector<std::string>& words);

}  // namespace tephra::tester
