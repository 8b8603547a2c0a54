/* Programs written for MAGMA include this header to get magma_get_parallel_numthreads. */
#ifndef MAGMA_THREADSETTING_H
#define MAGMA_THREADSETTING_H

#include "magma_auxiliary.h"

#endif
