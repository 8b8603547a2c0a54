// A finite stand-in for a complex infinity: a number whose parts are both the largest there is.
#pragma once

#include <limits>
#include <utility>

namespace tephra {

// Returns the real and imaginary parts.
template <class R>
constexpr std::pair<R, R> recode_infinity(bool hide, R re, R im) {
  constexpr R kMax = std::numeric_limits<R>::max();
  constexpr R kInfinity = std::numeric_limits<R>::infinity();
  const R re_size = re < 0 ? -re : re;
  const R im_size = im < 0 ? -im : im;
  if (hide && re_size == kInfinity && im_size <= kMax) return {re < 0 ? -kMax : kMax, kMax};
  if (hide && im_size == kInfinity && re_size <= kMax) return {im < 0 ? -kMax : kMax, -kMax};
  if (re_size != kMax || im_size != kMax) return {re, im};
  if (hide) return {re, im * (1 - std::numeric_limits<R>::epsilon())};  // a rounding error apart
  const R infinity = re < 0 ? -kInfinity : kInfinity;
  return im > 0 ? std::pair<R, R>{infinity, 0} : std::pair<R, R>{0, infinity};
}

}  // namespace tephra
