tephra_layer(lu SOURCES factor.cpp inverse.cpp solve.cpp tuning.cpp
  USES tephra_schedule HIDES tephra_lapack tephra_triangular)
