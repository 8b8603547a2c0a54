tephra_layer(solve SOURCES inverse.cpp least_squares.cpp linear.cpp reflectors.cpp rescaling.cpp
  USES tephra_factor HIDES tephra_lapack tephra_schedule)
