# Properties that every routine of the catalogue must have. A new routine joins them by itself.
add_library(tephra_test_cases STATIC batches.cpp case.cpp library.cpp)
target_link_libraries(tephra_test_cases PUBLIC tephra_catalogue GTest::gtest)

# Small cases are bound by their turns on the card, and large ones by their checks on the CPU.
tephra_test(shapes SOURCES placements_test.cpp shapes_test.cpp
  USES tephra_test_cases MGPU "Mgpu*" SHARDS 3)
tephra_test(large SOURCES large_test.cpp long_operands_test.cpp
  USES tephra_test_cases MGPU "Mgpu*" SHARDS 8 TOGETHER "*HugeOffsets*:*OffsetsPast*")

tephra_test(batched SOURCES batch_layouts_test.cpp batch_queues_test.cpp batch_shapes_test.cpp gate.cpp
  USES tephra_test_cases PER_BACKEND SHARDS 2 TOGETHER "*OffsetsPast*")

tephra_test(catalogue SOURCES arguments_test.cpp blas_test.cpp checks_test.cpp
  USES tephra_test_cases PER_BACKEND SHARDS 3)

set(sources callers_test.cpp)
if(MAGMA_ENABLE_CUDA)
  list(APPEND sources cuda_full_memory_test.cpp)
endif()
tephra_test(callers SOURCES ${sources} USES tephra_test_cases PER_BACKEND)
# It fills the card's memory.
set_tests_properties(callers.gpu PROPERTIES RUN_SERIAL ON)
add_dependencies(test_callers magma_machine_display)

# It holds the library's own objects, since the shared library does not export its observers.
tephra_test(ordering PER_BACKEND SOURCES ordering_test.cpp $<TARGET_OBJECTS:tephra_api>
  USES tephra_test_cases tephra_api tephra_test_runtime)
set_tests_properties(ordering.gpu PROPERTIES COST 3)

add_executable(list_entry_points list_entry_points.cpp)
target_link_libraries(list_entry_points PRIVATE tephra_catalogue)
add_test(NAME catalogue.complete COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}"
  "-DLIBRARY=$<TARGET_FILE:magma>" "-DLISTER=$<TARGET_FILE:list_entry_points>"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/complete.cmake")

add_subdirectory(faults)
add_subdirectory(load)
