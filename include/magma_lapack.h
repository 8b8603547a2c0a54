/* The host's BLAS and LAPACK, under the names blasf77_* and lapackf77_*.
 * A program that calls them links its own BLAS and LAPACK. */
#ifndef MAGMA_LAPACK_H
#define MAGMA_LAPACK_H

#include "magma_lapack_c.h"
#include "magma_lapack_d.h"
#include "magma_lapack_s.h"
#include "magma_lapack_z.h"

#endif
