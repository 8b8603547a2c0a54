// The C++ interface: typed vectors and matrices over the C interface. It needs C++17.
#pragma once

#include "magma/arithmetic.hpp"
#include "magma/arrays.hpp"
#include "magma/copy.hpp"
#include "magma/eigenvalues.hpp"
#include "magma/error.hpp"
#include "magma/factorizations.hpp"
#include "magma/ldl.hpp"
#include "magma/nonsymmetric.hpp"
#include "magma/pivoted_qr.hpp"
#include "magma/print.hpp"
#include "magma/products.hpp"
#include "magma/queue.hpp"
#include "magma/refinement.hpp"
#include "magma/svd.hpp"
#include "magma/views.hpp"
