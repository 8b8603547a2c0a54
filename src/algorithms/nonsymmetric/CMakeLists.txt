tephra_layer(nonsymmetric
  SOURCES general_eigen.cpp hessenberg.cpp nonsymmetric.cpp
  USES tephra_schur tephra_svd
  HIDES tephra_lapack)
