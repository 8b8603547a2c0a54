/* Sparse matrices and Krylov solvers. Link with -lmagma_sparse -lmagma. */
#ifndef MAGMASPARSE_H
#define MAGMASPARSE_H

#include "magma_v2.h"
#include "magmasparse_c.h"
#include "magmasparse_d.h"
#include "magmasparse_s.h"
#include "magmasparse_z.h"

#endif
