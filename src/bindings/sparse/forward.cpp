// The public names of the sparse routines whose work is done in libmagma.
#include "sparse/routines.hpp"

#define TEPHRA_FORWARD(p, T, name, function, parameters, ...) \
  magma_int_t magma_private_##p##name parameters;             \
  magma_int_t magma_##p##name parameters { return magma_private_##p##name(__VA_ARGS__); }

MAGMA_BEGIN_API
TEPHRA_SPARSE_ROUTINES(TEPHRA_FORWARD, s, float, )
TEPHRA_SPARSE_ROUTINES(TEPHRA_FORWARD, d, double, )
TEPHRA_SPARSE_ROUTINES(TEPHRA_FORWARD, c, magmaFloatComplex, )
TEPHRA_SPARSE_ROUTINES(TEPHRA_FORWARD, z, magmaDoubleComplex, )
MAGMA_END_API
