tephra_layer(library
  SOURCES blas_advice.cpp boundary.cpp fork_gate.cpp library.cpp pointers.cpp selection.cpp
  USES tephra_headers tephra_runtime tephra_backend_cuda
  HIDES tephra_backend_host)
