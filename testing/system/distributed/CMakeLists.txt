# A sanitized library cannot be preloaded, and Open MPI does not free all that it takes.
if(NOT MAGMA_ENABLE_SCALAPACK OR MAGMA_SANITIZE)
  return()
endif()

add_executable(test_scalapack main.cpp results_test.cpp ways_test.cpp)
target_include_directories(test_scalapack PRIVATE "${PROJECT_SOURCE_DIR}/testing")
target_link_libraries(test_scalapack PRIVATE
  magma_scalapack tephra_scalapack GTest::gtest ${CMAKE_DL_LIBS})
set(run ${TEPHRA_MPIRUN} -n 4 -x MAGMA_DEVICES=host:3 "$<TARGET_FILE:test_scalapack>")
tephra_mpi_test(scalapack.calls ${run})
tephra_mpi_test(scalapack.for_good ${run} --gtest_also_run_disabled_tests --gtest_filter=*DISABLED*)

set(programs "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/scalapack/openmpi-tests")
tephra_mpi_test(scalapack.suite python3 -B "${CMAKE_CURRENT_SOURCE_DIR}/scalapack_suite.py"
  --library "$<TARGET_FILE:magma_scalapack>" --programs "${programs}")
if(NOT EXISTS "${programs}/xdlu")
  set_tests_properties(scalapack.suite PROPERTIES DISABLED ON)
endif()
