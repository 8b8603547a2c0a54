/*
 * Solvers that factor a copy of A in a lower precision, and refine X to double precision.
 *
 * A column x of X has converged when its residual r, computed in double precision, satisfies
 * max|r| <= sqrt(n) eps |A| max|x|, in the infinity norm and with eps = 2^-53. That must hold both
 * for the given system and for the system with its rows and columns equilibrated. If refinement
 * cannot get there, the routine factors A itself in double precision. `iter` tells which happened:
 *
 *   0 or more  X has converged after that many steps, and A is unchanged.
 *   -1         Refinement was not tried: a host matrix was too small, or too large for the device.
 *   -2         A, B or an intermediate result has an entry that is infinite or NaN.
 *   -3         The factorization in the lower precision failed, or A may be singular.
 *   -31        Refinement stalled, or ran out of steps.
 */
#ifndef MAGMA_MIXED_H
#define MAGMA_MIXED_H

#include "magma_mixed_d.h"
#include "magma_mixed_z.h"

MAGMA_BEGIN_API

/**
 * As magma_dsgesv_iteref_gpu, but the trailing updates of the factorization round their operands to
 * half precision, for the tensor cores. That takes more steps, and falls back at a lower condition
 * number. `trans`, `n`, `nrhs`, `dA`, `ldda`, `ipiv`, `dipiv`, `dB`, `lddb`, `dX`, `lddx`,
 * `dworkd`, `dworks`, `iter` and `info` are as in magma_dsgesv_gpu.
 */
magma_int_t magma_dhgesv_iteref_gpu(magma_trans_t trans, magma_int_t n, magma_int_t nrhs,
                                    magmaDouble_ptr dA, magma_int_t ldda, magma_int_t* ipiv,
                                    magmaInt_ptr dipiv, magmaDouble_const_ptr dB, magma_int_t lddb,
                                    magmaDouble_ptr dX, magma_int_t lddx, magmaDouble_ptr dworkd,
                                    magmaFloat_ptr dworks, magma_int_t* iter, magma_int_t* info);

MAGMA_END_API

#endif
