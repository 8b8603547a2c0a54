/* Routines for batches whose members differ in size. The rules of magma_batched.h apply. Sizes,
 * leading dimensions and increments are device arrays too, with an entry for each member, and are
 * only read. A routine that is not given the largest sizes waits until the device has found them.
 */
#ifndef MAGMA_VBATCHED_H
#define MAGMA_VBATCHED_H

#include "magma_cvbatched.h"
#include "magma_dvbatched.h"
#include "magma_svbatched.h"
#include "magma_zvbatched.h"

#endif
