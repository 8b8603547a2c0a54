tephra_test(blas
  SOURCES batched_test.cpp errors_test.cpp examples_test.cpp properties_test.cpp queues_test.cpp
  USES tephra_testing_blas PER_BACKEND)
