// Conversions between MAGMA's enumerators and the options of LAPACK and cuBLAS, and xerbla.
#include <bit>
#include <initializer_list>
#include <span>
#include <string_view>
#include <utility>

#include "core/error.hpp"
#include "core/scalar.hpp"
#include "library/boundary.hpp"
#include "magma_auxiliary.h"

namespace tephra::api {
namespace {

struct Option {
  int value;
  const char* word;
  std::string_view letters;
};

constexpr Option trans_options[] = {{MagmaNoTrans, MagmaNoTransStr, "Nn"},
                                    {MagmaTrans, MagmaTransStr, "Tt"},
                                    {MagmaConjTrans, MagmaConjTransStr, "Cc"}};
constexpr Option uplo_options[] = {{MagmaUpper, MagmaUpperStr, "Uu"},
                                   {MagmaLower, MagmaLowerStr, "Ll"},
                                   {MagmaFull, MagmaFullStr, "FfAaGg"}};
constexpr Option diag_options[] = {{MagmaNonUnit, MagmaNonUnitStr, "Nn"},
                                   {MagmaUnit, MagmaUnitStr, "Uu"}};
constexpr Option side_options[] = {{MagmaLeft, MagmaLeftStr, "Ll"},
                                   {MagmaRight, MagmaRightStr, "Rr"}};
constexpr Option norm_options[] = {{MagmaOneNorm, "1", "1Oo"},
                                   {MagmaTwoNorm, "2", "2"},
                                   {MagmaFrobeniusNorm, "Frobenius", "FfEe"},
                                   {MagmaInfNorm, "Infinity", "Ii"},
                                   {MagmaMaxNorm, "Max", "Mm"}};
constexpr Option bool_options[] = {{MagmaFalse, "No", "Nn"}, {MagmaTrue, "Yes", "Yy"}};
constexpr Option order_options[] = {{MagmaRowMajor, "Row", "Rr"}, {MagmaColMajor, "Column", "Cc"}};
constexpr Option dist_options[] = {{MagmaDistUniform, "Uniform", "Uu"},
                                   {MagmaDistSymmetric, "Symmetric", "Ss"},
                                   {MagmaDistNormal, "Normal", "Nn"}};
constexpr Option sym_options[] = {{MagmaHermGeev, "Hermitian", "Hh"},
                                  {MagmaHermPoev, "Positive", "Pp"},
                                  {MagmaNonsymPosv, "Nonsymmetric", "Nn"},
                                  {MagmaSymPosv, "Symmetric", "Ss"}};
constexpr Option pack_options[] = {{MagmaNoPacking, "N", "Nn"},     {MagmaPackSubdiag, "U", "Uu"},
                                   {MagmaPackSupdiag, "L", "Ll"},   {MagmaPackColumn, "C", "Cc"},
                                   {MagmaPackRow, "R", "Rr"},       {MagmaPackLowerBand, "B", "Bb"},
                                   {MagmaPackUpeprBand, "Q", "Qq"}, {MagmaPackAll, "Z", "Zz"}};
constexpr Option vec_options[] = {{MagmaNoVec, MagmaNoVecStr, "Nn"},
                                  {MagmaVec, MagmaVecStr, "Vv"},
                                  {MagmaIVec, MagmaIVecStr, "Ii"},
                                  {MagmaAllVec, MagmaAllVecStr, "Aa"},
                                  {MagmaSomeVec, MagmaSomeVecStr, "Ss"},
                                  {MagmaOverwriteVec, MagmaOverwriteVecStr, "Oo"},
                                  {MagmaBacktransVec, MagmaBacktransVecStr, "Bb"}};
constexpr Option range_options[] = {
    {MagmaRangeAll, "All", "Aa"}, {MagmaRangeV, "Values", "Vv"}, {MagmaRangeI, "Indices", "Ii"}};
constexpr Option vect_options[] = {{MagmaQ, "Q", "Qq"}, {MagmaP, "P", "Pp"}};
constexpr Option direct_options[] = {{MagmaForward, MagmaForwardStr, "Ff"},
                                     {MagmaBackward, MagmaBackwardStr, "Bb"}};
constexpr Option storev_options[] = {{MagmaColumnwise, MagmaColumnwiseStr, "Cc"},
                                     {MagmaRowwise, MagmaRowwiseStr, "Rr"}};

constexpr auto kBadFirstArgument = static_cast<Status>(-1);

Error not_an_enumerator(int value) {
  return Error(kBadFirstArgument, value, " is not an enumerator of this type");
}

int value_of(const char* routine, std::span<const Option> options, char letter) {
  return guarded_or(0, routine, [&] {
    for (const Option& option : options) {
      if (option.letters.find(letter) != std::string_view::npos) return option.value;
    }
    throw Error(kBadFirstArgument, "LAPACK has no such option as '", letter != 0 ? letter : ' ',
                "'");
  });
}

const char* word_of(const char* routine, std::span<const Option> options, int value) {
  return guarded_or<const char*>("?", routine, [&] {
    for (const Option& option : options) {
      if (option.value == value) return option.word;
    }
    throw not_an_enumerator(value);
  });
}

// A failure gives -1, which cuBLAS refuses. Any of its own values would compute something else.
template <class Cublas>
Cublas cublas_option(const char* routine, int value,
                     std::initializer_list<std::pair<int, Cublas>> options) {
  return std::bit_cast<Cublas>(guarded_or(-1, routine, [&] {
    for (const auto& [ours, theirs] : options) {
      if (ours == value) return static_cast<int>(theirs);
    }
    throw not_an_enumerator(value);
  }));
}

}  // namespace
}  // namespace tephra::api

using namespace tephra;
using namespace tephra::api;

#define TEPHRA_CONVERTERS(kind)                                                       \
  magma_##kind##_t magma_##kind##_const(char letter) {                                \
    return static_cast<magma_##kind##_t>(value_of(__func__, kind##_options, letter)); \
  }                                                                                   \
  const char* lapack_##kind##_const(magma_##kind##_t value) {                         \
    return word_of(__func__, kind##_options, value);                                  \
  }

extern "C" {
TEPHRA_CONVERTERS(trans)
TEPHRA_CONVERTERS(uplo)
TEPHRA_CONVERTERS(diag)
TEPHRA_CONVERTERS(side)
TEPHRA_CONVERTERS(norm)
TEPHRA_CONVERTERS(bool)
TEPHRA_CONVERTERS(order)
TEPHRA_CONVERTERS(dist)
TEPHRA_CONVERTERS(sym)
TEPHRA_CONVERTERS(pack)
TEPHRA_CONVERTERS(vec)
TEPHRA_CONVERTERS(range)
TEPHRA_CONVERTERS(vect)
TEPHRA_CONVERTERS(direct)
TEPHRA_CONVERTERS(storev)

#ifdef MAGMA_HAVE_CUDA
cublasOperation_t cublas_trans_const(magma_trans_t trans) {
  return cublas_option<cublasOperation_t>(
      __func__, trans,
      {{MagmaNoTrans, CUBLAS_OP_N}, {MagmaTrans, CUBLAS_OP_T}, {MagmaConjTrans, CUBLAS_OP_C}});
}

cublasFillMode_t cublas_uplo_const(magma_uplo_t uplo) {
  return cublas_option<cublasFillMode_t>(__func__, uplo,
                                         {{MagmaUpper, CUBLAS_FILL_MODE_UPPER},
                                          {MagmaLower, CUBLAS_FILL_MODE_LOWER},
                                          {MagmaFull, CUBLAS_FILL_MODE_FULL}});
}

cublasDiagType_t cublas_diag_const(magma_diag_t diag) {
  return cublas_option<cublasDiagType_t>(
      __func__, diag, {{MagmaNonUnit, CUBLAS_DIAG_NON_UNIT}, {MagmaUnit, CUBLAS_DIAG_UNIT}});
}

cublasSideMode_t cublas_side_const(magma_side_t side) {
  return cublas_option<cublasSideMode_t>(
      __func__, side, {{MagmaLeft, CUBLAS_SIDE_LEFT}, {MagmaRight, CUBLAS_SIDE_RIGHT}});
}
#endif

void magma_xerbla(const char* routine, magma_int_t minus_info) {
  const char* const name = routine != nullptr ? routine : __func__;
  const Index info = -Index{minus_info};
  guarded(name, [&] {
    if (info == 0) return;
    if (info > 0) return notify(name, concat("info is ", info));
    const auto status = static_cast<Status>(info);
    if (info <= MAGMA_ERR) throw Error(status, magma_strerror(narrow(info)));
    throw Error(status, "argument ", -info, " has a bad value");
  });
}
}
