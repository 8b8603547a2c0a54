tephra_test(conformance PER_BACKEND
  SOURCES blas_test.cpp device_test.cpp eigen_test.cpp leaf_test.cpp movement_test.cpp operand.cpp
          reference.cpp
  USES tephra_test_runtime)
tephra_optimise(test_conformance operand.cpp reference.cpp)
