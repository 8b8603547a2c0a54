set(sources basics_test.cpp distributed_test.cpp factorization_test.cpp host_matrix_test.cpp
  fork_test.cpp lifetime_test.cpp memory_test.cpp)
if(MAGMA_ENABLE_CUDA)
  list(APPEND sources cuda_interop_test.cpp)
endif()
if(NOT MAGMA_SANITIZE)
  # It replaces operator new, as the address sanitizer does.
  list(APPEND sources allocation_test.cpp)
endif()
tephra_test(api SOURCES ${sources} USES magma Threads::Threads
  MGPU "Mgpu*:ThreeDevices.*")
target_include_directories(test_api PRIVATE "${PROJECT_SOURCE_DIR}/testing")

tephra_test(selection SOURCES selection_test.cpp USES tephra_api)
target_include_directories(test_selection PRIVATE "${PROJECT_SOURCE_DIR}/testing")

add_executable(test_c99_client c99_client.c)
target_link_libraries(test_c99_client PRIVATE magma_static)
target_compile_options(test_c99_client PRIVATE -pedantic-errors)
set_target_properties(test_c99_client PROPERTIES C_STANDARD 99 C_EXTENSIONS OFF LINKER_LANGUAGE CXX)
add_test(NAME c99_client COMMAND test_c99_client)
set_tests_properties(c99_client PROPERTIES ENVIRONMENT MAGMA_DEVICES=host)

get_property(headers GLOBAL PROPERTY TEPHRA_PUBLIC_HEADERS)
add_test(NAME exports COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}" "-DLIBRARY=$<TARGET_FILE:magma>"
  "-DHEADERS=${headers}" "-DWITH_CUDA=${MAGMA_ENABLE_CUDA}"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/exports.cmake")

add_test(NAME machine_display COMMAND magma_machine_display)
add_test(NAME machine_display.bad_setting COMMAND magma_machine_display)
set_tests_properties(machine_display PROPERTIES ENVIRONMENT MAGMA_DEVICES=host)
set_tests_properties(machine_display.bad_setting PROPERTIES
  ENVIRONMENT MAGMA_DEVICES=abacus WILL_FAIL ON)
