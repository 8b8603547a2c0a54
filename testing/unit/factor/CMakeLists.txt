tephra_test(factor
  SOURCES harness.cpp huge_test.cpp large_test.cpp shapes_test.cpp numbers_test.cpp qr_forms_test.cpp
  USES tephra_testing_support tephra_test_runtime PER_BACKEND)
