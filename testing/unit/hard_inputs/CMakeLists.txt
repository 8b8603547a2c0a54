tephra_test(hard_inputs
  SOURCES routes.cpp failed_cholesky_test.cpp infinite_pivots_test.cpp least_squares_test.cpp
          overflow_test.cpp split_products_test.cpp
  USES tephra_catalogue PER_BACKEND SHARDS 7)

tephra_test(eigen
  SOURCES batched_eigen_test.cpp eigen_cases.cpp eigen_test.cpp generalized_eigen_test.cpp
          graded_eigen_test.cpp
  USES tephra_test_cases MGPU "Mgpu*" SHARDS 3 TOGETHER "*Order32768*")
