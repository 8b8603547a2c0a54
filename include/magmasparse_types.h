/* The options and error codes of the sparse routines. */
#ifndef MAGMASPARSE_TYPES_H
#define MAGMASPARSE_TYPES_H

#include "magma_types.h"

/* The zeros are what a cleared structure holds. */
typedef enum { Magma_NO_LOCATION = 0, Magma_CPU = 571, Magma_DEV = 572 } magma_location_t;

typedef enum {
  Magma_NO_STORAGE = 0,
  Magma_CSR = 611,
  Magma_DENSE = 614,
  Magma_CSC = 616,
  Magma_COO = 618
} magma_storage_t;

typedef enum {
  Magma_NO_SOLVER = 0,

  /* Solvers. Only those with a P use the preconditioner. MERGE makes no difference. */
  Magma_CG = 431,
  Magma_CGMERGE = 432,
  Magma_PCG = 441,
  Magma_PCGMERGE = 492,
  Magma_BICGSTAB = 434,
  Magma_BICGSTABMERGE = 435,
  Magma_PBICGSTAB = 443,
  Magma_PBICGSTABMERGE = 495,
  Magma_GMRES = 433,
  Magma_PGMRES = 442,
  Magma_IDR = 453,
  Magma_IDRMERGE = 494,
  Magma_PIDR = 454,
  Magma_PIDRMERGE = 499,

  /* Preconditioners. VBJACOBI is block Jacobi, and ICC is incomplete Cholesky. */
  Magma_NONE = 451,
  Magma_JACOBI = 437,
  Magma_VBJACOBI = 508,
  Magma_ILU = 445,
  Magma_ICC = 446,

  /* Exact solves with the triangles of an incomplete factorization. */
  Magma_CUSOLVE = 507
} magma_solver_type;

#define MAGMA_SLOW_CONVERGENCE (-201) /* the residual has stopped falling */
#define MAGMA_DIVERGENCE (-202)       /* the method broke down */
#define MAGMA_NONSPD (-203)           /* CG met a matrix that is not positive definite */
#define MAGMA_ERR_BADPRECOND (-204)   /* the preconditioner has a bad pivot */
#define MAGMA_NOTCONVERGED (-205)     /* maxiter iterations were not enough */

#endif
