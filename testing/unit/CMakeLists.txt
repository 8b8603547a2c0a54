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

# An entry that is skipped where there is no GPU, unless MAGMA_DEVICES asks for one.
function(tephra_gpu_run name labels)
  add_test(NAME ${name} COMMAND ${ARGN} --gpu-or-skip)
  # Many entries run at once. By default each would have a thread of OpenBLAS on every core, which
  # spins for tens of milliseconds after a call.
  set_tests_properties(${name} PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 77 TIMEOUT 600
    ENVIRONMENT "OPENBLAS_NUM_THREADS=4;OPENBLAS_THREAD_TIMEOUT=16")
endfunction()

# The entries <name>.host and <name>.gpu, which run the command in the further arguments.
function(tephra_backend_runs name labels)
  tephra_host_run(${name}.host ${ARGN})
  tephra_gpu_run(${name}.gpu "${labels}" ${ARGN})
endfunction()

# The same for the tests of a GoogleTest program that match `filter`. On a GPU they are dealt to the
# entries <name>.gpu.1 to <name>.gpu.<shards>, except that those which match `together` stay in
# <name>.gpu, which runs alone.
function(tephra_sharded_runs name labels program filter shards together)
  if(NOT shards)
    tephra_backend_runs(${name} "${labels}" ${program} "--gtest_filter=${filter}")
    return()
  endif()
  tephra_host_run(${name}.host ${program} "--gtest_filter=${filter}")
  if(together)
    tephra_gpu_run(${name}.gpu "${labels}" ${program} "--gtest_filter=${together}")
    set_tests_properties(${name}.gpu PROPERTIES RUN_SERIAL ON)
    string(APPEND filter ":${together}")
  endif()
  foreach(shard RANGE 1 ${shards})
    tephra_gpu_run(${name}.gpu.${shard} "${labels}" ${program} "--gtest_filter=${filter}")
    set_tests_properties(${name}.gpu.${shard} PROPERTIES COST ${shards})  # the longest start first
    math(EXPR index "${shard} - 1")
    set_property(TEST ${name}.gpu.${shard} APPEND PROPERTY
      ENVIRONMENT GTEST_TOTAL_SHARDS=${shards} GTEST_SHARD_INDEX=${index})
  endforeach()
endfunction()

function(tephra_host_run name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # Queues call OpenBLAS concurrently, and its threads only contend on matrices this small.
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "MAGMA_DEVICES=host;OPENBLAS_NUM_THREADS=1" TIMEOUT 600)
endfunction()

# A GoogleTest executable, test_<name>, which CTest runs as <name> on the host back end.
#
#   tephra_test(<name> SOURCES <file>... [USES <target>...] [PER_BACKEND] [MGPU <filter>] [THREADS]
#               [SHARDS <count> [TOGETHER <filter>]])
#
# With PER_BACKEND it runs twice, as <name>.host and as <name>.gpu (label gpu). MGPU does the same,
# and moves the tests that match a GoogleTest filter to <name>.mgpu.host and <name>.mgpu.gpu (labels
# gpu and mgpu). Those deal their logical devices over the cards that MAGMA_DEVICES lists.
# THREADS gives the host run the label threads, and adds the program to the target thread_tests.
# SHARDS splits each run on a GPU. TOGETHER names the tests, outside MGPU, that take most of a card's
# memory, and so must run alone.
add_custom_target(thread_tests)
function(tephra_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "PER_BACKEND;THREADS" "MGPU;SHARDS;TOGETHER" "SOURCES;USES")
  set(program test_${name})
  add_executable(${program} ${test_SOURCES})
  target_link_libraries(${program} PRIVATE ${test_USES} tephra_test_main)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${program} REUSE_FROM tephra_test_main)
  endif()

  set(host_run ${name}.host)
  if(test_MGPU)
    tephra_sharded_runs(${name} gpu ${program} "-${test_MGPU}" "${test_SHARDS}" "${test_TOGETHER}")
    tephra_sharded_runs(${name}.mgpu "gpu;mgpu" ${program} "${test_MGPU}" "${test_SHARDS}" "")
  elseif(test_PER_BACKEND)
    tephra_sharded_runs(${name} gpu ${program} "*-" "${test_SHARDS}" "${test_TOGETHER}")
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
foreach(folder runtime conformance api blas routines cpp fortran tester cards hard_inputs families
               headers)
  add_subdirectory(${folder})
endforeach()

target_link_libraries(test_sparse PRIVATE magma_sparse)
get_property(headers GLOBAL PROPERTY TEPHRA_SPARSE_HEADERS)
add_test(NAME sparse.documented COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${headers}"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/headers/documented.cmake")
add_test(NAME sparse.exports COMMAND "${CMAKE_COMMAND}" "-DNM=${CMAKE_NM}"
  "-DLIBRARY=$<TARGET_FILE:magma_sparse>" "-DHEADERS=${headers}"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/api/exports.cmake")

# These are compiled with the same settings.
foreach(folder suites system/clients system/standin system/distributed system/setup)
  add_subdirectory(../${folder} "${PROJECT_BINARY_DIR}/testing/${folder}")
endforeach()
add_subdirectory(../fuzz fuzz)
if(MAGMA_BUILD_PYTHON)
  add_subdirectory(../python "${PROJECT_BINARY_DIR}/testing/python")
endif()
