# The QR iteration with its kernel, below the drivers.
tephra_test(schur PER_BACKEND SOURCES schur_test.cpp
  USES tephra_schur tephra_lapack tephra_test_runtime)
