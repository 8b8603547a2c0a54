# What any stand-in needs. It is no layer, since libmagma.a must not hold it.
add_library(tephra_standin_common STATIC
  common/crossover.cpp common/driver.cpp common/loader.cpp common/message.cpp common/process.cpp
  common/settings.cpp common/statistics.cpp)
file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/layers/standin")
file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/layers/standin/standin" SYMBOLIC)
target_include_directories(tephra_standin_common PUBLIC "${PROJECT_BINARY_DIR}/layers/standin"
  "$<TARGET_PROPERTY:tephra_headers,INTERFACE_INCLUDE_DIRECTORIES>")
target_compile_definitions(tephra_standin_common PRIVATE
  "TEPHRA_LIBRARY_NAME=\"$<TARGET_SONAME_FILE_NAME:magma>\"")
target_compile_options(tephra_standin_common PRIVATE -fno-exceptions)
target_link_libraries(tephra_standin_common PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
set_target_properties(tephra_standin_common PROPERTIES
  CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON EXCLUDE_FROM_ALL ON)

# A stand-in from the sources in the further arguments, which exports what its folder's map lists.
function(tephra_stand_in target)
  add_library(${target} SHARED ${ARGN} "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/common/exit.cpp")
  add_library(magma::${target} ALIAS ${target})
  add_dependencies(${target} magma)
  target_link_libraries(${target} PRIVATE tephra_standin_common)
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

add_subdirectory(lapack)
if(MAGMA_ENABLE_SCALAPACK)
  add_subdirectory(scalapack)
endif()
