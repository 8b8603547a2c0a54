# libmagma_lapack.so, the stand-in for LAPACK. Every process that it is preloaded into pays for its
# dependencies, so it uses no part of the C++ runtime, and opens libmagma only when a call needs it.

# What any stand-in needs. It is no layer, since libmagma.a must not hold it.
add_library(tephra_shim_common STATIC
  crossover.cpp driver.cpp loader.cpp message.cpp process.cpp settings.cpp statistics.cpp)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/layers/shim")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/layers/shim/shim" SYMBOLIC)
target_include_directories(tephra_shim_common PUBLIC "${PROJECT_BINARY_DIR}/layers/shim"
  "$<TARGET_PROPERTY:tephra_headers,INTERFACE_INCLUDE_DIRECTORIES>")
target_compile_definitions(tephra_shim_common PRIVATE
  "TEPHRA_LIBRARY_NAME=\"$<TARGET_SONAME_FILE_NAME:magma>\"")
target_compile_options(tephra_shim_common PRIVATE -fno-exceptions)
target_link_libraries(tephra_shim_common PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(tephra_shim_common PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON EXCLUDE_FROM_ALL ON)

# A stand-in from the sources in the further arguments, which exports what its folder's map lists.
function(tephra_stand_in target)
  add_library(${target} SHARED ${ARGN})
  add_library(magma::${target} ALIAS ${target})
  add_dependencies(${target} magma)
  target_link_libraries(${target} PRIVATE tephra_shim_common)
  set(exports "${CMAKE_CURRENT_SOURCE_DIR}/exports.map")
  # Its exit and fork handlers must outlive a dlclose.
  target_link_options(${target} PRIVATE
    "LINKER:--version-script=${exports},--as-needed,-z,nodelete")
  # The linker would drop it from a program that calls its routines only through another library.
  target_link_options(${target} INTERFACE "LINKER:--no-as-needed")
  set_target_properties(${target} PROPERTIES
    LINK_DEPENDS "${exports}" LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  if(NOT MAGMA_INSTALL AND NOT MAGMA_BUILD_TESTS)
    set_target_properties(${target} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

tephra_stand_in(magma_lapack exports.cpp offload.cpp usual_lapack.cpp)
target_compile_options(magma_lapack PRIVATE -fno-exceptions)
list(GET TEPHRA_OPENBLAS_LINK_LIBRARIES 0 openblas)
target_compile_definitions(magma_lapack PRIVATE "TEPHRA_OPENBLAS_PATH=\"${openblas}\""
  "TEPHRA_OPENBLAS_NAME=\"libopenblas${integer_width}.so.0\"")
