# The C interface, and the libraries that programs link.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tephra_layer(api SOURCES ${sources} USES tephra_library HIDES tephra_algorithms tephra_lapack)

set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
add_library(magma SHARED $<TARGET_OBJECTS:tephra_api>)
add_library(magma::magma ALIAS magma)
# Users of magma_lapack.h call OpenBLAS themselves.
target_link_libraries(magma
  PUBLIC tephra_headers PRIVATE tephra_api INTERFACE ${TEPHRA_OPENBLAS_LINK_LIBRARIES})
target_link_options(magma PRIVATE "LINKER:--version-script=${exports}")
if(NOT MAGMA_SANITIZE)
  # Clang leaves the sanitizers' runtime to the program.
  target_link_options(magma PRIVATE "LINKER:--no-undefined")
endif()
set_target_properties(magma PROPERTIES
  VERSION 2.9.0 SOVERSION 2 LINKER_LANGUAGE CXX LINK_DEPENDS "${exports}")

get_property(layers GLOBAL PROPERTY TEPHRA_LAYERS)
list(TRANSFORM layers REPLACE ".+" "$<TARGET_OBJECTS:\\0>" OUTPUT_VARIABLE objects)
add_library(magma_static STATIC ${objects})
add_library(magma::magma_static ALIAS magma_static)
add_dependencies(magma_static ${layers})
# The C++ runtime is named for projects that have only C or Fortran.
target_link_libraries(magma_static INTERFACE tephra_headers
  ${TEPHRA_OPENBLAS_LINK_LIBRARIES} ${TEPHRA_LAPACKE_LINK_LIBRARIES} stdc++ m dl pthread)
set_target_properties(magma_static PROPERTIES OUTPUT_NAME magma LINKER_LANGUAGE CXX)

set_target_properties(magma magma_static PROPERTIES
  ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
  LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
