/* The host's BLAS and LAPACK, under the names blasf77_* and lapackf77_*.
 * A program that calls them links its own BLAS and LAPACK. */
#ifndef MAGMA_LAPACK_H
#define MAGMA_LAPACK_H

#include "magma_clapack.h"
#include "magma_dlapack.h"
#include "magma_slapack.h"
#include "magma_zlapack.h"

#endif
