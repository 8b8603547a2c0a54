// The C interface's scalar types, and the macro that emits an entry point for each.
#pragma once

#include "core/scalar.hpp"
#include "magma_types.h"

// X(letter, type in C, type inside the library)
#define TEPHRA_FOR_EACH_PRECISION(X)           \
  X(s, float, float)                           \
  X(d, double, double)                         \
  X(c, magmaFloatComplex, std::complex<float>) \
  X(z, magmaDoubleComplex, std::complex<double>)

// Memory and transfers also come in a form for integers.
#define TEPHRA_FOR_EACH_ELEMENT(X) TEPHRA_FOR_EACH_PRECISION(X) X(i, magma_int_t, magma_int_t)

static_assert(sizeof(magmaFloatComplex) == sizeof(std::complex<float>));
static_assert(sizeof(magmaDoubleComplex) == sizeof(std::complex<double>));
