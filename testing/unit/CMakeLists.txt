if(NOT MAGMA_BUILD_TESTS)
  return()
endif()

find_package(GTest REQUIRED)

# A GoogleTest executable, test_<name>, which CTest runs as <name> on the host back end.
#
#   tephra_test(<name> SOURCES <file>... [USES <target>...] [PER_BACKEND])
#
# With PER_BACKEND it runs twice, as <name>.host and as <name>.gpu (label gpu). The second is
# skipped where there is no GPU, unless MAGMA_DEVICES asks for one.
function(tephra_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "PER_BACKEND" "" "SOURCES;USES")
  set(program test_${name})
  add_executable(${program} ${test_SOURCES})
  target_link_libraries(${program} PRIVATE ${test_USES} tephra_test_main)

  set(host_run ${name})
  if(test_PER_BACKEND)
    set(host_run ${name}.host)
    add_test(NAME ${name}.gpu COMMAND ${program} --gpu-or-skip)
    set_tests_properties(${name}.gpu PROPERTIES LABELS gpu SKIP_RETURN_CODE 77 TIMEOUT 600)
  endif()
  add_test(NAME ${host_run} COMMAND ${program})
  # Queues call OpenBLAS concurrently, and its threads only contend on matrices this small.
  set_tests_properties(${host_run} PROPERTIES
    ENVIRONMENT "MAGMA_DEVICES=host;OPENBLAS_NUM_THREADS=1" TIMEOUT 600)
endfunction()

add_subdirectory(support)
foreach(suite runtime conformance api factor tester)
  add_subdirectory(${suite})
endforeach()
