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
# tools/tidy.py joins sources too, and reads the list from a file.
set(alone_list "${PROJECT_BINARY_DIR}/compiled_alone.txt")
file(WRITE "${alone_list}" "")
function(tephra_compile_alone target source)
  if(TARGET ${target})
    set_source_files_properties(${source} TARGET_DIRECTORY ${target}
      PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
    file(APPEND "${alone_list}" "${PROJECT_SOURCE_DIR}/${source}\n")
  endif()
endfunction()

tephra_compile_alone(tephra_api src/api/cyclic_transfers.cpp)
# Tests link single objects of it.
set_target_properties(tephra_standin_common PROPERTIES UNITY_BUILD OFF)
tephra_compile_alone(test_programs testing/unit/tester/solvers_test.cpp)
tephra_compile_alone(test_faults testing/suites/faults/cuda_faults.cpp)

# nvcc spends five seconds on the headers of each source, and about two on its kernels. Kernels'
# files often give private constants the same name, so they are packed into as few units as keep
# those apart.
function(tephra_join_kernels)
  get_target_property(folder tephra_magmablas SOURCE_DIR)
  get_target_property(sources tephra_magmablas SOURCES)
  list(FILTER sources INCLUDE REGEX "\\.cu$")
  # A test links another object in place of the first, and the second has flags of its own.
  list(REMOVE_ITEM sources device/stream.cu blas/split_gemm.cu)
  list(TRANSFORM sources PREPEND "${folder}/")
  set(units "")
  foreach(source IN LISTS sources)
    file(READ "${source}" text)
    if(text MATCHES "\nusing namespace")
      list(REMOVE_ITEM sources "${source}")
      continue()
    endif()
    # The names that are declared at the start of a line, with the file's namespace.
    string(REGEX MATCH "\nnamespace ([a-z_:]+)" space "${text}")
    set(space "${CMAKE_MATCH_1}")
    string(REGEX REPLACE "__launch_bounds__\\([^)]*\\)|alignas\\([^)]*\\)|\n(namespace|template|static_assert|TEPHRA_)"
      " " text "${text}")
    string(REGEX MATCHALL "\n[A-Za-z_][A-Za-z0-9_:<>,&* ]*[=({]" names "${text}")
    list(TRANSFORM names REPLACE "^.*[^A-Za-z0-9_]([A-Za-z0-9_]+) *[=({]$" "${space}::\\1")
    set(unit 0)
    while(unit IN_LIST units)
      set(others ${names})
      list(REMOVE_ITEM others ${names_${unit}})
      if(others STREQUAL names)
        break()
      endif()
      math(EXPR unit "${unit} + 1")
    endwhile()
    list(APPEND units ${unit})
    list(APPEND names_${unit} ${names})
    string(APPEND text_${unit} "#include \"${source}\"\n")
    string(REGEX MATCHALL "\n#define [A-Za-z0-9_]+" macros "${text}")
    foreach(macro IN LISTS macros)
      string(REPLACE "\n#define" "#undef" macro "${macro}")
      string(APPEND text_${unit} "${macro}\n")
    endforeach()
  endforeach()

  list(REMOVE_DUPLICATES units)
  foreach(unit IN LISTS units)
    set(file "${PROJECT_BINARY_DIR}/magmablas/unit_${unit}.cu")
    file(CONFIGURE OUTPUT "${file}" CONTENT "${text_${unit}}" @ONLY)
    target_sources(tephra_magmablas PRIVATE "${file}")
  endforeach()
  set_source_files_properties(${sources} TARGET_DIRECTORY tephra_magmablas
    PROPERTIES HEADER_FILE_ONLY ON)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${sources})
endfunction()

if(MAGMA_UNITY_KERNELS AND MAGMA_ENABLE_CUDA)
  tephra_join_kernels()
endif()
