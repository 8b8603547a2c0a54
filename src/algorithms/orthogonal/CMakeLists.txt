tephra_layer(orthogonal SOURCES lq_and_ql.cpp staged.cpp USES tephra_schedule
  HIDES tephra_cholesky tephra_householder tephra_lapack tephra_qr tephra_triangular)
