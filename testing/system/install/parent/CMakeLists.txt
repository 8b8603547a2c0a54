# A user's project that fetches Tephra and builds it as a part of itself.
cmake_minimum_required(VERSION 3.22)
project(Parent VERSION 1.0 LANGUAGES C CXX)

function(list_settings variable)
  get_cmake_property(names VARIABLES)
  list(FILTER names INCLUDE REGEX
    "^(CMAKE_(BUILD_TYPE|Fortran_|EXPORT_|INSTALL_|POSITION_|TESTING_|(C|CXX)_(FLAGS|STANDARD))|CPACK_|OpenBLAS_|LAPACKE_)")
  list(REMOVE_DUPLICATES names)
  set(settings "")
  foreach(name IN LISTS names)
    string(APPEND settings "${name}=${${name}}\n")
  endforeach()
  set(${variable} "${settings}" PARENT_SCOPE)
endfunction()

enable_testing()
include(FetchContent)
list_settings(before)
FetchContent_Declare(tephra GIT_REPOSITORY "${url}" GIT_TAG main)
FetchContent_MakeAvailable(tephra)
list_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "Tephra changed these settings:\n${before}\nto these:\n${after}")
endif()

foreach(target magma_static magma_machine_display)
  list(APPEND excluded "$<TARGET_GENEX_EVAL:${target},$<TARGET_PROPERTY:${target},EXCLUDE_FROM_ALL>>")
endforeach()
list(JOIN excluded " " excluded)
file(GENERATE OUTPUT excluded CONTENT "${excluded}")

foreach(library magma magma_static)
  add_executable(with_${library} "${tephra_SOURCE_DIR}/examples/cholesky.c")
  target_link_libraries(with_${library} PRIVATE magma::${library})
  set_target_properties(with_${library} PROPERTIES LINKER_LANGUAGE C)
  add_test(NAME with_${library} COMMAND with_${library})
  set_tests_properties(with_${library} PROPERTIES LABELS threads
    PASS_REGULAR_EXPRESSION " 2.000\n 1.000 3.000\n 3.000 2.000 1.000"
    FAIL_REGULAR_EXPRESSION ThreadSanitizer)
endforeach()
