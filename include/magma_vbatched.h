/* MAGMA's header for batches whose members differ in size. Tephra has no such routines. Programs
 * that include it get those for members of one size. */
#ifndef MAGMA_VBATCHED_H
#define MAGMA_VBATCHED_H

#include "magma_cvbatched.h"
#include "magma_dvbatched.h"
#include "magma_svbatched.h"
#include "magma_zvbatched.h"

#endif
