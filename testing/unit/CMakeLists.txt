if(NOT MAGMA_BUILD_TESTS)
  return()
endif()

find_package(GTest REQUIRED)

# The tests share one precompiled header, so their flags must agree. A compiler cache cannot store
# what uses one.
set(CMAKE_POSITION_INDEPENDENT_CODE OFF)
if(CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
endif()

# The entries <name>.host and <name>.gpu, which run the command in the further arguments. The
# second has the labels, and is skipped where there is no GPU, unless MAGMA_DEVICES asks for one.
function(tephra_backend_runs name labels)
  tephra_host_run(${name}.host ${ARGN})
  add_test(NAME ${name}.gpu COMMAND ${ARGN} --gpu-or-skip)
  set_tests_properties(${name}.gpu PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 600)
endfunction()

function(tephra_host_run name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # Queues call OpenBLAS concurrently, and its threads only contend on matrices this small.
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "MAGMA_DEVICES=host;OPENBLAS_NUM_THREADS=1" TIMEOUT 600)
endfunction()

# A GoogleTest executable, test_<name>, which CTest runs as <name> on the host back end.
#
#   tephra_test(<name> SOURCES <file>... [USES <target>...] [PER_BACKEND] [MGPU <filter>] [THREADS])
#
# With PER_BACKEND it runs twice, as <name>.host and as <name>.gpu (label gpu). MGPU does the same,
# and moves the tests that match a GoogleTest filter to <name>.mgpu.host and <name>.mgpu.gpu (labels
# gpu and mgpu). Those deal their logical devices over the cards that MAGMA_DEVICES lists.
# THREADS gives the host run the label threads, and adds the program to the target thread_tests.
add_custom_target(thread_tests)
function(tephra_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "PER_BACKEND;THREADS" "MGPU" "SOURCES;USES")
  set(program test_${name})
  add_executable(${program} ${test_SOURCES})
  target_link_libraries(${program} PRIVATE ${test_USES} tephra_test_main)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${program} REUSE_FROM tephra_test_main)
  endif()

  set(host_run ${name}.host)
  if(test_MGPU)
    tephra_backend_runs(${name} gpu ${program} "--gtest_filter=-${test_MGPU}")
    tephra_backend_runs(${name}.mgpu "gpu;mgpu" ${program} "--gtest_filter=${test_MGPU}")
  elseif(test_PER_BACKEND)
    tephra_backend_runs(${name} gpu ${program})
  else()
    set(host_run ${name})
    tephra_host_run(${name} ${program})
  endif()
  if(test_THREADS)
    set_tests_properties(${host_run} PROPERTIES LABELS threads)
    add_dependencies(thread_tests ${program})
  endif()
endfunction()

add_subdirectory(support)
foreach(folder runtime conformance api blas routines cpp fortran tester cards hard_inputs headers)
  add_subdirectory(${folder})
endforeach()

# These are compiled with the same settings.
foreach(folder suites system/standin system/distributed system/setup)
  add_subdirectory(../${folder} "${PROJECT_BINARY_DIR}/testing/${folder}")
endforeach()
add_subdirectory(../fuzz fuzz)
