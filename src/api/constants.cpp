// Conversions between MAGMA's enumerators and LAPACK's letters.
#include <span>
#include <string_view>

#include "api/boundary.hpp"
#include "core/error.hpp"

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
                                   {MagmaFrobeniusNorm, "Frobenius", "FfEe"},
                                   {MagmaInfNorm, "Infinity", "Ii"},
                                   {MagmaMaxNorm, "Max", "Mm"}};

constexpr auto kBadFirstArgument = static_cast<Status>(-1);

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
    throw Error(kBadFirstArgument, value, " is not an enumerator of this type");
  });
}

}  // namespace
}  // namespace tephra::api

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
}
