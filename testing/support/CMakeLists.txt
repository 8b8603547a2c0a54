# Matrices and checks for the testers, the unit tests and the benchmarks.
add_library(tephra_testing_support STATIC
  check.cpp eigen_check.cpp generate.cpp line_reader.cpp matrix.cpp matrix_market.cpp parallel.cpp
  qr_blocks.cpp reflectors.cpp residual.cpp solution_check.cpp solve.cpp storage.cpp trapezoid.cpp)
target_include_directories(tephra_testing_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(tephra_testing_support PUBLIC magma tephra_core tephra_lapack Threads::Threads)
