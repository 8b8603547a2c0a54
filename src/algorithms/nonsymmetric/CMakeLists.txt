tephra_layer(nonsymmetric
  SOURCES general_eigen.cpp hessenberg.cpp nonsymmetric.cpp
  USES tephra_eigen tephra_schur
  HIDES tephra_lapack)
