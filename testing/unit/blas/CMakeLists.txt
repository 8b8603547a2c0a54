tephra_test(blas
  SOURCES batched_test.cpp errors_test.cpp examples_test.cpp queues_test.cpp set_pointer_test.cpp
  USES tephra_catalogue PER_BACKEND)
