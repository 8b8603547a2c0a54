#include "unit/hard_inputs/eigen_cases.hpp"

#include "unit/api/fixture.hpp"

namespace tephra::suites {
namespace {

double place_of(Index i, Numbers a) {
  return static_cast<double>(i) / static_cast<double>(std::max<Index>(a.rows() - 1, 1));
}

double epsilon_of(bool single) { return single ? 0x1p-23 : 0x1p-52; }

// H diag(value(0), value(1), ...) H, where H is the reflector of the first random column.
template <class Value>
void set_spectrum(Numbers a, Value value) {
  std::vector<Number> v(a.data(), a.data() + a.rows());
  double length = 0;
  for (const Number entry : v) length = std::hypot(length, std::abs(entry));
  double mean = 0;
  for (Index i = 0; i < a.rows(); ++i) mean += value(i) * std::norm(v[i] /= length);
  set_hermitian(a, [&](Index i, Index j) {
    return (i == j ? value(i) : 0) +
           v[i] * std::conj(v[j]) * (4 * mean - 2 * (value(i) + value(j)));
  });
}

template <class Diagonal, class Beside>
void set_tridiagonal(Numbers a, Diagonal diagonal, Beside beside) {
  set_hermitian(a, [&](Index i, Index j) -> double {
    if (i == j) return diagonal(j);
    return i == j + 1 ? beside(j) : 0;
  });
}

// A <- D A D.
template <class Scale>
void scale_both_sides(Numbers a, Scale scale) {
  set_hermitian(a, [&](Index i, Index j) { return a(i, j) * scale(i) * scale(j); });
}

void set_glued_wilkinson(Numbers a, double glue) {
  set_tridiagonal(
      a, [](Index i) { return static_cast<double>(std::abs(i % 21 - 10)); },
      [=](Index i) { return i % 21 == 20 ? glue : 1; });
}

// G G', where G has up to 10 columns, and a third of its rows are zero.
void set_gram(Numbers a, bool /*single*/) {
  const auto g = support::Matrix<Number>::copy_of(a.cols({0, std::min<Index>(a.cols(), 10)}));
  set_hermitian(a, [&](Index i, Index j) {
    Number sum = 0;
    for (Index k = 0; k < g.cols() && i % 3 != 1 && j % 3 != 1; ++k) {
      sum += g(i, k) * std::conj(g(j, k));
    }
    return sum;
  });
}

void set_unequal_blocks(Numbers a, bool single) {
  const auto block = [&](Index i) { return 3 * i / a.rows(); };
  const std::array scales{single ? 1e-30 : 1e-290, single ? 1e30 : 1e290, 1.0};
  set_hermitian(a, [&](Index i, Index j) {
    return block(i) == block(j) ? a(i, j) * scales.at(block(i)) : 0;
  });
}

}  // namespace

std::vector<Family> hard_families() {
  return {
      {"random", [](Numbers, bool) {}},
      {"one_cluster",
       [](Numbers a, bool single) {
         set_spectrum(a, [=](Index i) { return 1 + static_cast<double>(i) * epsilon_of(single); });
       }},
      {"two_clusters",
       [](Numbers a, bool single) {
         set_spectrum(a, [=](Index i) {
           return (i % 2 == 0 ? 1 : -1) + place_of(i, a) * std::sqrt(epsilon_of(single));
         });
       }},
      {"cluster_at_zero",
       [](Numbers a, bool single) {
         set_spectrum(a, [=](Index i) { return std::pow(epsilon_of(single), 2 * place_of(i, a)); });
       }},
      {"graded_downward",
       [](Numbers a, bool) {
         scale_both_sides(a, [=](Index i) { return std::pow(1e-6, place_of(i, a)); });
       }},
      {"graded_upward",
       [](Numbers a, bool) {
         scale_both_sides(a, [=](Index i) { return std::pow(1e6, place_of(i, a)); });
       }},
      {"graded_to_underflow",
       [](Numbers a, bool single) {
         scale_both_sides(
             a, [=](Index i) { return std::pow(single ? 1e-23 : 1e-162, place_of(i, a)); });
       }},
      {"wilkinson_glued_weakly",
       [](Numbers a, bool single) { set_glued_wilkinson(a, 50 * epsilon_of(single)); }},
      {"wilkinson_glued_firmly",
       [](Numbers a, bool single) { set_glued_wilkinson(a, std::sqrt(epsilon_of(single))); }},
      {"one_two_one",
       [](Numbers a, bool) {
         set_tridiagonal(
             a, [](Index) { return 2.0; }, [](Index) { return 1.0; });
       }},
      {"zero_diagonal",
       [](Numbers a, bool) {
         set_tridiagonal(
             a, [](Index) { return 0.0; }, [](Index) { return 1.0; });
       }},
      {"diagonal",
       [](Numbers a, bool) {
         set_tridiagonal(
             a, [](Index i) { return static_cast<double>(i * 7 % 5); }, [](Index) { return 0.0; });
       }},
      {"ones", [](Numbers a, bool) { set_hermitian(a, [](Index, Index) { return 1.0; }); }},
      {"zero", [](Numbers a, bool) { set_hermitian(a, [](Index, Index) { return 0.0; }); }},
      {"rank_deficient", set_gram},
      {"unequal_blocks", set_unequal_blocks},
      {"huge", [](Numbers a, bool single) { times_two_to_the(single ? 119 : 1015)(a); }},
      {"large", [](Numbers a, bool single) { times_two_to_the(single ? 39 : 399)(a); }},
      {"small", [](Numbers a, bool single) { times_two_to_the(single ? -39 : -399)(a); }},
      {"tiny", [](Numbers a, bool single) { times_two_to_the(single ? -120 : -1000)(a); }},
      {"subnormal", [](Numbers a, bool single) { times_two_to_the(single ? -135 : -1050)(a); }}};
}

void expect_refusal(const Case& c, Index code, const char* phrase) {
  Problem problem = prepare(c);
  EXPECT_EQ(problem.attempt(problem.arguments()).returned, code) << c;
  EXPECT_TRUE(test::mentions(magma_last_error(), {phrase})) << c;
  problem.fetch();
  EXPECT_TRUE(problem.is_untouched()) << c;
}

}  // namespace tephra::suites
