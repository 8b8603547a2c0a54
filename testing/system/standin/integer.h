/* This build's integer, and that of the other kind of LAPACK. */
#pragma once

#include "magma_config.h"

#ifdef MAGMA_ILP64
typedef long long Int;
typedef int OtherInt;
#else
typedef int Int;
typedef long long OtherInt;
#endif
