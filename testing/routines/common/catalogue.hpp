// Every routine of the library, from the files in testing/routines.
#pragma once

#include "routines/common/routine.hpp"

namespace tephra::catalogue {

const std::vector<const Entry*>& all_entries();
const std::vector<Tester>& all_testers();

// By Entry::name, such as "getrf_gpu" or "magmablas_lacpy". An unknown one is an Error.
const Entry& entry_named(std::string_view name);

// With the default options. A routine that has no m takes the order n, and k is min(m, n).
Call call_of(const Entry& entry, char precision = 'd', Index m = 0, Index n = 0);
Call call_of(std::string_view name, char precision = 'd', Index m = 0, Index n = 0);

// Those that the call's entry point takes, in the order of the routine's description.
std::vector<Operand> operands_of(const Call& call);

// Of the matrix from which the call's inputs are made.
Size matrix_size_of(const Call& call);

// The kind of matrix that an entry point gets by default.
support::Kind default_kind(const Entry& entry);

}  // namespace tephra::catalogue
