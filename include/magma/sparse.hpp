// Sparse matrices and Krylov solvers. Link with -lmagma_sparse -lmagma.
#pragma once

#include "magma/krylov.hpp"
#include "magma/magma.hpp"
#include "magma/sparse_matrix.hpp"
