tephra_layer(factor SOURCES cholesky.cpp lu.cpp qr.cpp USES tephra_runtime
  HIDES tephra_lapack tephra_schedule)
