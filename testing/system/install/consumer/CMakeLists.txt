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
