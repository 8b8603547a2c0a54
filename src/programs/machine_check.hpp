// magma_machine_display --check: a checked factorization on each device, and a verdict.
#pragma once

namespace tephra::api {

// The program's exit status. 2 is for a bad command line.
enum class Verdict { sound = 0, unusable = 1, wrong_result = 3, no_gpu = 4 };

Verdict check_machine();

}  // namespace tephra::api
