// The native side of tephra.sparse.
#pragma once

#include <nanobind/nanobind.h>

namespace tephra::python {

void define_sparse(nanobind::module_& module);

}  // namespace tephra::python
