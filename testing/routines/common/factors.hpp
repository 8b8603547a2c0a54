// What the descriptions of the factorizations, and of the routines that use their factors, share.
#pragma once

#include "routines/common/routine.hpp"

namespace tephra::catalogue {

inline constexpr Ratio kLuRatio{"factorization", "|PA-LU|/(n|A|)"};
inline constexpr Ratio kCholeskyRatio{"factorization", "|A-LL'|/(n|A|)"};
inline constexpr Ratio kSystemRatio{"solve", "|b-Ax|/(n|A||x|)"};
inline constexpr Ratio kInverseRatio{"inverse", "|I-XA|/(n|A||X|)"};
inline constexpr Ratio kOrthogonalityRatio{"orthogonality", "|I-Q'Q|/m"};

// The callback for ratios that are the same for every call.
template <const Ratio&... Columns>
std::vector<Ratio> always(const Call& /*call*/) {
  return {Columns...};
}

// The library's block sizes.
Index lu_nb(const Call& call);
Index cholesky_nb(const Call& call);
Index qr_nb(const Call& call);

// dT, as nb rows.
Size dt_size(const Call& call);

Usage lu_usage(const Call& call);
Usage cholesky_usage(const Call& call);
Usage qr_usage(const Call& call);
Usage eigen_usage(const Call& call);

// Of a solve with factors on the host, given what their factorization would use.
Usage usage_with_host_factors(const Usage& factoring, const Call& call);

enum class IfSingular { refuse, go_on };

// The operands as the entry point `factorization` leaves them, given the original matrix. For a
// member of a batch, LAPACK's routine stands in for it.
Arrays factors_from(const char* factorization, const Call& call, const Values& in,
                    IfSingular if_singular = IfSingular::refuse);
Arrays lapacks_factors(std::string_view factorization, const Call& call, const Values& in,
                       IfSingular if_singular = IfSingular::refuse);

// A triangle of the matrix's LU, because the inverse of a random triangle would overflow.
Array invertible_triangle(const Call& call, const support::Recipe& recipe);

// A power of two near 1 / sqrt(|A|).
double scale_of(const Array& a);

// B for op(A) X = B, with max(m, n) rows, of about the square root of A's norm. Of an
// overdetermined system, only the even columns have an exact solution.
Array right_hand_sides(const Call& call, const Source& source, const Values& in);

template <class T>
HostView<T> even_columns(HostView<T> a) {
  return {a.data(), a.rows(), ceil_div(a.cols(), 2), 2 * a.ld()};
}

// A member of a batch may hold a NaN. That gives no ratio, but must reach the result.
bool is_member_with_nan(const Call& call, const Values& in);
Ratios expect_nan_in(const Array& result, bool all_else_is_right);

// Of a count of products, each with one sum.
double multiply_adds(const Call& call, double count);

// m, n, k and nrhs, for counts that would overflow an integer.
std::array<double, 4> real_sizes(const Call& call);

}  // namespace tephra::catalogue
