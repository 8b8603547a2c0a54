# Calls of the BLAS with their checks, for the testers and the unit tests.
add_library(tephra_testing_blas STATIC
  case.cpp cpu_calls.cpp library_calls.cpp reference.cpp trial.cpp)
target_link_libraries(tephra_testing_blas PUBLIC tephra_testing_support)
