# A user's project in one language, built against an installed copy.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES ${language})

find_package(magma 2.9 CONFIG REQUIRED)
set(library magma::magma)
if(language STREQUAL "Fortran")
  set(library magma::fortran)
endif()

add_executable(shared "${example}")
target_link_libraries(shared PRIVATE ${library})
add_executable(static "${example}")
target_link_libraries(static PRIVATE ${library}_static)

if(language STREQUAL "C")
  add_executable(sparse_shared ../examples/sparse.c)
  target_link_libraries(sparse_shared PRIVATE magma::sparse)
  add_executable(sparse_static ../examples/sparse.c)
  target_link_libraries(sparse_static PRIVATE magma::sparse_static)
endif()
