tephra_test(factor
  SOURCES harness.cpp shapes_test.cpp numbers_test.cpp qr_forms_test.cpp
  USES tephra_testing_support PER_BACKEND)
