tephra_layer(eigen
  SOURCES back_transformation.cpp band_reduction.cpp batched_eigen.cpp hermitian_eigen.cpp
  USES tephra_householder tephra_transfer)
