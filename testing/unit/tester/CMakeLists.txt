tephra_test(tester
  SOURCES command_line_test.cpp matrix_market_test.cpp support_test.cpp
  USES tephra_testers tephra_testing_support nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})

tephra_test(programs
  SOURCES batched_test.cpp blas_test.cpp eigen_test.cpp families_test.cpp placement_test.cpp
          programs_test.cpp solvers_test.cpp
  USES magma tephra_core tephra_testers nlohmann_json::nlohmann_json PER_BACKEND)
add_dependencies(test_programs testers)
