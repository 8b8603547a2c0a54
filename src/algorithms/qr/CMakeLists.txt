tephra_layer(qr SOURCES factor.cpp least_squares.cpp rescaling.cpp tuning.cpp
  USES tephra_schedule HIDES tephra_lapack tephra_householder tephra_triangular)
