// A tester: it times, checks and reports one entry point at each size.
#pragma once

#include "tester/report.hpp"

namespace tephra::tester {

ExitStatus run_tester(const Program& program, const std::vector<std::string>& flags);

}  // namespace tephra::tester
