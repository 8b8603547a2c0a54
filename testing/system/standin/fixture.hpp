// What the tests that link the stand-in share.
#pragma once

#include <gtest/gtest.h>

#include <random>
#include <string>
#include <utility>

#include "magma_types.h"
#include "support/generate.hpp"
#include "support/setting.hpp"

extern "C" bool magma_lapack_bypass(bool bypass);

namespace tephra::support {

using Int = magma_int_t;

// The routine and the position that the program's xerbla_ was last given.
using Complaint = std::pair<std::string, Int>;
inline Complaint complaint;

// Factorizations go to Tephra's blocked code from order 12. Eigenproblems go to Tephra from order
// 6, or 4 with vectors, and through a band from 13.
class StandIn : public ::testing::Test {
 protected:
  template <Scalar T = std::complex<double>>
  Matrix<T> random(Index rows, Index cols, bool positive_definite = false) {
    return generate<T>({.seed = random_(), .positive_definite = positive_definite}, rows, cols);
  }

  std::mt19937 random_{6};

 private:
  Setting crossover_{"MAGMA_LAPACK_MIN_N", "12"};
  Setting block_size_{"MAGMA_NB", "4"};
};

}  // namespace tephra::support
