/* Programs include this by name. The library has no batched routines, so it declares none. */
#ifndef MAGMA_BATCHED_H
#define MAGMA_BATCHED_H

#include "magma_types.h"

#endif
