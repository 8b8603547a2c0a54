// The values of the enumerators, which bindings spell as numbers, and their conversions.
#include <cctype>
#include <string_view>

#include "unit/api/fixture.hpp"

namespace tephra::test {
namespace {

// The letters name the enumerators that run from `first` up.
template <class Option>
void expect_options(Option (*from_letter)(char), const char* (*to_word)(Option), int first,
                    std::string_view letters) {
  for (const char letter : letters) {
    EXPECT_EQ(from_letter(letter), first) << letter;
    EXPECT_EQ(from_letter(static_cast<char>(std::tolower(letter))), first) << letter;
    EXPECT_EQ(to_word(static_cast<Option>(first))[0], letter);
    ++first;
  }
  EXPECT_REPORTS(from_letter('#'), 0, "_const", "'#'");
}

TEST(Options, ConvertToLapacksLettersAndBack) {
  expect_options(magma_bool_const, lapack_bool_const, 0, "NY");
  expect_options(magma_order_const, lapack_order_const, 101, "RC");
  expect_options(magma_norm_const, lapack_norm_const, 173, "2FI");
  expect_options(magma_dist_const, lapack_dist_const, 201, "USN");
  expect_options(magma_sym_const, lapack_sym_const, 241, "HPNS");
  expect_options(magma_pack_const, lapack_pack_const, 291, "NULCRBQZ");
  expect_options(magma_vec_const, lapack_vec_const, 301, "NVIASOB");
  expect_options(magma_range_const, lapack_range_const, 311, "AVI");
  expect_options(magma_vect_const, lapack_vect_const, 322, "QP");
  expect_options(magma_direct_const, lapack_direct_const, 391, "FB");
  expect_options(magma_storev_const, lapack_storev_const, 401, "CR");
  EXPECT_EQ(lapacke_vec_const(MagmaSomeVec), 'S');
  EXPECT_EQ(Magma_ConjTrans, MagmaConjTrans);
}

magma_int_t held_xerbla(const char* routine, magma_int_t minus_info) {
  magma_hold_errors();
  magma_xerbla(routine, minus_info);
  return magma_release_errors();
}

TEST(Xerbla, ReportsAsTheLibraryDoesAndReturns) {
  EXPECT_REPORTS((magma_xerbla("my_solver", 3), 0), 0, "my_solver: argument 3", "(error -3)");
  EXPECT_EQ(held_xerbla("my_solver", 3), -3);
  EXPECT_EQ(held_xerbla(nullptr, -MAGMA_ERR_NAN), -118);
  EXPECT_TRUE(mentions(magma_last_error(), {"magma_xerbla", "NaN"}));
  EXPECT_EQ(held_xerbla("my_solver", 0), MAGMA_SUCCESS);
  EXPECT_REPORTS(held_xerbla("my_solver", -7), MAGMA_SUCCESS, "my_solver: info is 7");
}

}  // namespace
}  // namespace tephra::test
