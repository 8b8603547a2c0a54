tephra_layer(refinement SOURCES half_lu.cpp refinement.cpp
  USES tephra_schedule HIDES tephra_cholesky tephra_lapack tephra_lu)
