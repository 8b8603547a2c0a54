// CBLAS and LAPACKE, declared with std::complex. Large: keep it out of other headers.
#pragma once

#include <complex>

#define lapack_complex_float std::complex<float>
#define lapack_complex_double std::complex<double>
#ifdef LAPACK_ILP64
#define lapack_int long long  // magma_int_t, where LAPACKE would say long
#endif

#include <cblas.h>
#include <lapacke.h>

#include "core/scalar.hpp"

static_assert(sizeof(blasint) == sizeof(lapack_int),
              "This OpenBLAS's integers do not have the width that MAGMA_ILP64 selects");

// The `_work` forms neither scan for NaN nor allocate.
#define TEPHRA_LAPACKE(T, name)                                                                  \
  ::tephra::by_scalar<T>(LAPACKE_s##name##_work, LAPACKE_d##name##_work, LAPACKE_c##name##_work, \
                         LAPACKE_z##name##_work)

#define TEPHRA_CBLAS(T, name) \
  ::tephra::by_scalar<T>(cblas_s##name, cblas_d##name, cblas_c##name, cblas_z##name)
