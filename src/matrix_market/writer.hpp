// Writes a Matrix Market file that the reader takes back to the same numbers.
#pragma once

#include <string>

#include "matrix_market/reader.hpp"

namespace tephra::matrix_market {

// `single` says that the values are floats, which need fewer digits.
// An existing file is replaced only once the new one is complete.
void write(const std::string& path, const Contents& contents, bool complex, bool single);

}  // namespace tephra::matrix_market
