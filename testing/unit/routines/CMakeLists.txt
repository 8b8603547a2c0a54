# What is particular to one family of routines. testing/suites has what all must satisfy.
tephra_test(routines
  SOURCES batched_test.cpp cholesky_test.cpp lu_test.cpp qr_test.cpp sharing_test.cpp solvers_test.cpp
  USES tephra_test_cases nlohmann_json::nlohmann_json MGPU "Mgpu*" SHARDS 2)
