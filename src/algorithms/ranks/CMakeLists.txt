tephra_layer(ranks SOURCES routines.cpp
  USES tephra_runtime HIDES tephra_cholesky tephra_lu tephra_qr)
