/* Routines for many matrices of one size, the members of a batch. A routine only adds work to its
 * queue, so every array, lists and info_array included, must be in memory that the device can
 * reach, and must stay there until the work is done. */
#ifndef MAGMA_BATCHED_H
#define MAGMA_BATCHED_H

#include "magma_cbatched.h"
#include "magma_dbatched.h"
#include "magma_sbatched.h"
#include "magma_zbatched.h"

#endif
