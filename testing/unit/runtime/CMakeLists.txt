tephra_test(schedule PER_BACKEND THREADS
  SOURCES counting_device.cpp factorization.cpp infinities_test.cpp ordering_test.cpp ranks_test.cpp
          resources_test.cpp device_group_test.cpp trace_test.cpp tuning_test.cpp
  USES tephra_algorithms tephra_test_runtime nlohmann_json::nlohmann_json)

tephra_test(runtime THREADS
  SOURCES arena_test.cpp thread_pool_test.cpp host_backend_test.cpp ordering_checker_test.cpp
  USES tephra_test_runtime)
if(MAGMA_ENABLE_CUDA)
  target_sources(test_runtime PRIVATE cuda_diagnosis_test.cpp)
  target_link_libraries(test_runtime PRIVATE CUDA::cudart)
endif()
