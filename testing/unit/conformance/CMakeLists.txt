file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
tephra_test(conformance PER_BACKEND SHARDS 3 SOURCES ${sources} USES tephra_test_runtime)
tephra_optimise(test_conformance operand.cpp reference.cpp)

tephra_gpu_run(conformance.split.gpu gpu test_conformance "--gtest_filter=Products/s.*:Products/c.*")
set_property(TEST conformance.split.gpu APPEND PROPERTY ENVIRONMENT MAGMA_KERNELS=split)

add_subdirectory(schur)
