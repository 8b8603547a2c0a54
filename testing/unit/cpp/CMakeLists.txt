file(GLOB sources CONFIGURE_DEPENDS *_test.cpp)
if(NOT MAGMA_ENABLE_CUDA)
  list(FILTER sources EXCLUDE REGEX "cuda_stream_test.cpp$")
endif()
tephra_test(cpp SOURCES ${sources} USES magma Threads::Threads PER_BACKEND)
target_include_directories(test_cpp PRIVATE "${PROJECT_SOURCE_DIR}/testing")

# It runs on a GPU if there is one.
add_executable(test_cpp17_client cpp17_client.cpp)
target_link_libraries(test_cpp17_client PRIVATE magma)
set_target_properties(test_cpp17_client PROPERTIES CXX_STANDARD 17)
add_test(NAME cpp17_client COMMAND test_cpp17_client)

if(MAGMA_ENABLE_CUDA)
  # nvcc warns if the tests' optimisation level follows another.
  string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
  set(CMAKE_CUDA_FLAGS_${build_type} "")
  configure_file(cpp17_client.cpp nvcc_client.cu COPYONLY)
  add_library(test_nvcc_client OBJECT "${CMAKE_CURRENT_BINARY_DIR}/nvcc_client.cu")
  target_link_libraries(test_nvcc_client PRIVATE tephra_headers)
  # The headers have no device code, so one architecture shows all that there is to see.
  list(GET CMAKE_CUDA_ARCHITECTURES 0 architecture)
  set_target_properties(test_nvcc_client PROPERTIES
    CUDA_STANDARD 17 CUDA_ARCHITECTURES ${architecture})
endif()
