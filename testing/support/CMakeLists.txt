# Matrices and checks for the testers, the unit tests and the benchmarks.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(tephra_testing_support STATIC ${sources})
target_include_directories(tephra_testing_support PUBLIC "${CMAKE_CURRENT_SOURCE_DIR}/..")
target_link_libraries(tephra_testing_support
  PUBLIC magma tephra_core tephra_lapack tephra_matrix_market Threads::Threads)
