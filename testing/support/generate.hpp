// Test matrices. Each is a function of its recipe and shape alone, whatever the number of threads,
// and costs O(mn) operations, or O(mn log mn) where the singular values are prescribed.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "support/matrix.hpp"

namespace tephra::support {

enum class Kind {
  uniform,         // entries in (-1, 1)
  normal,          // standard normal entries
  dominant,        // uniform with a dominant diagonal, so LU needs no pivoting
  conditioned,     // singular values fall geometrically from 1 to 1 / condition
  graded,          // rows and columns shrink steadily, by `condition` from corner to corner
  badly_scaled,    // the same scales in random order
  rank_deficient,  // half of the singular values are 1 and the rest 0
  triangular,      // the upper triangle of `dominant`
  near_overflow,   // uniform, scaled as in LAPACK's tests
  near_underflow,
  saddle_point,  // [H B'; B 0], where H is definite and unevenly scaled, and B has a third of the
                 // rows
};

inline constexpr std::array<std::pair<std::string_view, Kind>, 11> kinds{{
    {"uniform", Kind::uniform},
    {"normal", Kind::normal},
    {"dominant", Kind::dominant},
    {"cond", Kind::conditioned},
    {"graded", Kind::graded},
    {"badly-scaled", Kind::badly_scaled},
    {"rank-deficient", Kind::rank_deficient},
    {"triangular", Kind::triangular},
    {"near-overflow", Kind::near_overflow},
    {"near-underflow", Kind::near_underflow},
    {"saddle-point", Kind::saddle_point},
}};

constexpr std::string_view name_of(Kind kind) { return kinds.at(static_cast<int>(kind)).first; }

constexpr bool takes_condition(Kind kind) {
  return kind == Kind::conditioned || kind == Kind::graded || kind == Kind::badly_scaled;
}

struct Recipe {
  Kind kind = Kind::uniform;
  std::uint64_t seed = 1;
  double condition = 0;  // 0 means 1 / sqrt(eps) for `conditioned` and 1 / eps for the scalings

  // Hermitian, with both triangles set. `rank_deficient` is then only semidefinite, and
  // `triangular` is diagonal, and `saddle_point` is `uniform`.
  bool positive_definite = false;
};

template <Scalar T>
void generate(const Recipe& recipe, HostView<T> a);

template <Scalar T>
Matrix<T> generate(const Recipe& recipe, Index rows, Index cols) {
  Matrix<T> a(rows, cols);
  generate<T>(recipe, a);
  return a;
}

}  // namespace tephra::support
