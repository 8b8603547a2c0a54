// Hermitian matrices that are hard for eigensolvers, and calls on them. `run` checks LAPACK's
// ratios, and fills the triangle that must not be read with NaNs.
#pragma once

#include <cmath>
#include <limits>

#include "suites/case.hpp"

namespace tephra::suites {

using Numbers = HostView<Number>;

// Turns a random Hermitian matrix, real or complex, into a hard one.
struct Family {
  const char* name;
  void (*make)(Numbers a, bool single);
};

inline void PrintTo(const Family& family, std::ostream* out) { *out << family.name; }

std::vector<Family> hard_families();

inline bool is_single(char precision) { return catalogue::real_type(precision) == 's'; }

// `options` has the letters of jobz and uplo, and perhaps those of range and itype.
inline Case eigen_case(const char* entry, char precision, Index n, std::string_view options,
                       Index nb = 0) {
  Case c{.call = call_of(entry, precision, n, n), .nb = nb};
  constexpr std::array kNames{"jobz", "uplo", "range", "itype"};
  for (std::size_t at = 0; at < options.size(); ++at) c.call.set(kNames.at(at), options[at]);
  if (c.call.is_batched()) c.call.batch = 3;
  return c;
}

inline Case with_family(const Case& c, const Family& family) {
  return c.edited(
      [family, single = is_single(c.call.precision)](Numbers a) { family.make(a, single); });
}

// Changes what the routine is given as this operand, and not the matrix that the check knows as A.
inline Case with_operand(Case c, const char* name, const Edit& edit) {
  c.inputs.first.edit_inputs = [=, earlier = c.inputs.first.edit_inputs](catalogue::Arrays& in) {
    if (earlier) earlier(in);
    in.at(name) = in.at(name).edited(edit);
  };
  return c;
}

// Sets entry (i, j) of the lower triangle to entry(i, j), and mirrors it.
template <class Formula>
void set_hermitian(Numbers a, Formula entry) {
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = j; i < a.rows(); ++i) {
      const Number value = entry(i, j);
      a(j, i) = std::conj(value);
      a(i, j) = i == j ? value.real() : value;
    }
  }
}

inline Edit times_two_to_the(int exponent) {
  return [exponent](Numbers a) {
    set_hermitian(a, [&](Index i, Index j) { return a(i, j) * std::ldexp(1.0, exponent); });
  };
}

inline Edit with_entry(Index row, Index col, double value) {
  return [=](Numbers a) { a(row, col) = a(col, row) = value; };
}

inline void spoil_imaginary_diagonal(Numbers a) {
  for (Index j = 0; j < a.cols(); ++j) a(j, j).imag(std::numeric_limits<double>::quiet_NaN());
}

inline constexpr std::array kNotFiniteValues{std::numeric_limits<double>::quiet_NaN(),
                                             std::numeric_limits<double>::infinity(),
                                             -std::numeric_limits<double>::infinity()};

// The call gives this code with these words, and changes no array.
void expect_refusal(const Case& c, Index code, const char* phrase);

}  // namespace tephra::suites
