tephra_test(factor
  SOURCES harness.cpp placement.cpp huge_test.cpp large_test.cpp numbers_test.cpp placed_test.cpp
          qr_forms_test.cpp shapes_test.cpp sharing_test.cpp
  USES tephra_testing_support tephra_test_runtime nlohmann_json::nlohmann_json MGPU "Mgpu*")
