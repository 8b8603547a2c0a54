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

include(FetchContent)
list_settings(before)
FetchContent_Declare(tephra GIT_REPOSITORY "${url}" GIT_TAG main)
FetchContent_MakeAvailable(tephra)
list_settings(after)
if(NOT before STREQUAL after)
  message(FATAL_ERROR "Tephra changed these settings:\n${before}\nto these:\n${after}")
endif()

add_executable(shared "${example}")
target_link_libraries(shared PRIVATE magma::magma)
add_executable(static EXCLUDE_FROM_ALL "${example}")
target_link_libraries(static PRIVATE magma::magma_static)
