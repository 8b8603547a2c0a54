add_library(tephra_test_main STATIC main.cpp)
target_link_libraries(tephra_test_main PUBLIC GTest::gtest PRIVATE tephra_backend_cuda)
target_precompile_headers(tephra_test_main PRIVATE <gtest/gtest.h> <algorithm> <chrono> <complex>
  <functional> <mutex> <random> <span> <thread>)

# For tests below the public interface. Its headers are included as "unit/support/<header>".
add_library(tephra_test_runtime STATIC ordering_checker.cpp test_device.cpp)
target_include_directories(tephra_test_runtime PUBLIC "${PROJECT_SOURCE_DIR}/testing")
target_link_libraries(tephra_test_runtime PUBLIC tephra_backend_cuda tephra_backend_host)
tephra_optimise(tephra_test_runtime ordering_checker.cpp)
