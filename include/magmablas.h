/* BLAS, matrix utilities and transfers. The BLAS and the utilities return no code. One that refuses
 * its arguments changes nothing, and writes a line on stderr; between magma_hold_errors and
 * magma_release_errors, the program gets the code instead. */
#ifndef MAGMABLAS_H
#define MAGMABLAS_H

#include "magma_copy.h"
#include "magma_types.h"
#include "magmablas_c.h"
#include "magmablas_d.h"
#include "magmablas_s.h"
#include "magmablas_z.h"

#endif
