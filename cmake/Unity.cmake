# Unity builds, which compile the headers and templates that a target's sources share only once.
# CMAKE_UNITY_BUILD asks for them everywhere, and MAGMA_UNITY_TESTS outside the library.

tephra_targets_below("${PROJECT_SOURCE_DIR}" targets)
set_target_properties(${targets} PROPERTIES
  # One unit for each target, so that adding a file cannot regroup the others.
  UNITY_BUILD_BATCH_SIZE 0
  # GCC takes an included source for a header, where an anonymous namespace would be a mistake.
  UNITY_BUILD_CODE_BEFORE_INCLUDE [[
#if defined(__cplusplus) && !defined(__clang__)
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
#endif]]
  # Many sources have their own version of these.
  UNITY_BUILD_CODE_AFTER_INCLUDE "#undef INSTANTIATE\n#undef TEPHRA_INSTANTIATE")

# Where two sources of a target clash, rename what they share, or list one of them here.
function(tephra_compile_alone target)
  if(TARGET ${target})
    set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target}
      PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  endif()
endfunction()

tephra_compile_alone(tephra_api src/api/cyclic_transfers.cpp)
# Tests link single objects of it.
set_target_properties(tephra_standin_common PROPERTIES UNITY_BUILD OFF)
tephra_compile_alone(test_programs testing/unit/tester/solvers_test.cpp)
tephra_compile_alone(test_faults testing/suites/faults/cuda_faults.cpp)
