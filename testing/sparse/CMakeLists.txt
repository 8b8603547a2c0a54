# The testers testing_Xsolver. They are apart from the others, which need no second library.
if(NOT MAGMA_BUILD_TESTERS AND NOT MAGMA_BUILD_TESTS)
  return()
endif()

cmake_path(GET CMAKE_CURRENT_BINARY_DIR PARENT_PATH folder)
add_executable(magma_sparse_tester solver.cpp)
target_include_directories(magma_sparse_tester PRIVATE ..)
target_link_libraries(magma_sparse_tester PRIVATE magma_sparse)
set_target_properties(magma_sparse_tester PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${folder}")
add_dependencies(testers magma_sparse_tester)

set(links "")
foreach(precision s d c z)
  file(CREATE_LINK magma_sparse_tester "${folder}/testing_${precision}solver" SYMBOLIC)
  list(APPEND links "${folder}/testing_${precision}solver")
endforeach()
if(MAGMA_BUILD_TESTERS AND MAGMA_INSTALL)
  install(FILES ${links} TYPE BIN)
  set_property(DIRECTORY "${PROJECT_SOURCE_DIR}" APPEND PROPERTY TEPHRA_TESTERS magma_sparse_tester)
endif()

if(MAGMA_BUILD_TESTS)
  add_test(NAME sparse_tester COMMAND "${CMAKE_COMMAND}" "-Dfolder=${folder}"
    -P "${CMAKE_CURRENT_SOURCE_DIR}/statuses.cmake")
  set_tests_properties(sparse_tester PROPERTIES ENVIRONMENT OPENBLAS_NUM_THREADS=1)
endif()
