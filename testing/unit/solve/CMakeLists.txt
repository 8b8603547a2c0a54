tephra_test(solve
  SOURCES harness.cpp arguments_test.cpp large_test.cpp numbers_test.cpp placed_test.cpp
          shapes_test.cpp
  USES tephra_testing_support MGPU "Mgpu*")
