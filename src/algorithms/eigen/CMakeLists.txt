tephra_layer(eigen
  SOURCES back_transformation.cpp band_reduction.cpp batched_eigen.cpp cpu_eigen.cpp eigen.cpp
          generalized_eigen.cpp hermitian_eigen.cpp standard_form.cpp
  USES tephra_householder tephra_schedule
  HIDES tephra_cholesky tephra_lapack)
