#ifndef MAGMA_MIXED_H
#define MAGMA_MIXED_H

#include "magma_types.h"

#endif
