/* The same as magma_v2.h, under the name that build systems probe. */
#ifndef MAGMA_H
#define MAGMA_H

#include "magma_v2.h"

#endif
