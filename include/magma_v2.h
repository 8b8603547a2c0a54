/* The whole C interface, apart from magma_lapack.h. */
#ifndef MAGMA_V2_H
#define MAGMA_V2_H

#include "magma_auxiliary.h"
#include "magma_batched.h"
#include "magma_c.h"
#include "magma_d.h"
#include "magma_mixed.h"
#include "magma_s.h"
#include "magma_types.h"
#include "magma_vbatched.h"
#include "magma_z.h"
#include "magmablas.h"

#endif
