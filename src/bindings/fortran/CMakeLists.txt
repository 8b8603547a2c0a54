# The Fortran module, in a library of its own so that libmagma needs no Fortran runtime.

set(int_kind c_int)
if(MAGMA_ILP64)
  set(int_kind c_long_long)
endif()
configure_file(magma_base.f90.in magma_base.f90 @ONLY)

get_property(headers GLOBAL PROPERTY TEPHRA_PUBLIC_HEADERS)
add_custom_command(OUTPUT magma.f90
  COMMAND "${CMAKE_COMMAND}" "-DHEADERS=${headers}" "-DWITH_CUDA=${MAGMA_ENABLE_CUDA}"
    -DOUTPUT=magma.f90 -P "${CMAKE_CURRENT_SOURCE_DIR}/generate.cmake"
  DEPENDS ${headers} generate.cmake types.cmake magma.f90.in VERBATIM)

set(modules "${CMAKE_CURRENT_BINARY_DIR}/modules")
add_library(magma_fortran SHARED
  "${CMAKE_CURRENT_BINARY_DIR}/magma_base.f90" "${CMAKE_CURRENT_BINARY_DIR}/magma.f90")
target_link_libraries(magma_fortran PUBLIC magma)
get_target_property(api_level magma VERSION)
get_target_property(soversion magma SOVERSION)
set_target_properties(magma_fortran PROPERTIES VERSION ${api_level} SOVERSION ${soversion}
  INSTALL_RPATH "$ORIGIN" Fortran_MODULE_DIRECTORY "${modules}")

add_library(magma_fortran_static STATIC $<TARGET_OBJECTS:magma_fortran>)
add_dependencies(magma_fortran_static magma_fortran)
target_link_libraries(magma_fortran_static INTERFACE magma_static)

foreach(name fortran fortran_static)
  add_library(magma::${name} ALIAS magma_${name})
  target_include_directories(magma_${name} INTERFACE "$<BUILD_INTERFACE:${modules}>")
  set_target_properties(magma_${name} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME magma_fortran LINKER_LANGUAGE Fortran
    ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endforeach()

if(NOT MAGMA_INSTALL)
  set_target_properties(magma_fortran_static PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

install(TARGETS magma_fortran magma_fortran_static EXPORT magma-targets
  INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(FILES "${modules}/magma.mod" "${modules}/magma_base.mod" TYPE INCLUDE)

# magma.pc names this copy. It has no shared twin for the linker to prefer, so a Fortran program
# takes the wrappers from it, and any other program takes nothing, whatever the linker's defaults.
install(FILES "$<TARGET_FILE:magma_fortran_static>" TYPE LIB RENAME libtephra_fortran.a)

# The modules stand beside the headers, so magma.pc supplies the include path.
configure_file(magma-fortran.pc.in magma-fortran.pc @ONLY)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/magma-fortran.pc"
  DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
