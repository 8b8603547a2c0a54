tephra_layer(cholesky SOURCES factor.cpp solve.cpp tuning.cpp
  USES tephra_schedule HIDES tephra_lapack tephra_triangular)
