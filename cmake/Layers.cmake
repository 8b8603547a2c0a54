# One target per layer. A layer's include path holds only itself and the layers that it USES,
# so an include that points the wrong way does not compile.
#
#   tephra_layer(<name> [SOURCES <file>...] [USES <target>...] [HIDES <target>...])
#
# The target is tephra_<name>, and its headers are included as "<folder>/<header>", where the
# folder is relative to src/. HIDES lists dependencies that the layer's headers do not expose.
function(tephra_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "SOURCES;USES;HIDES")
  file(RELATIVE_PATH folder "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_SOURCE_DIR}")
  string(REGEX REPLACE "^src/" "" folder "${folder}")
  set(root "${PROJECT_BINARY_DIR}/layers/${name}")
  get_filename_component(parent "${root}/${folder}" DIRECTORY)
  file(MAKE_DIRECTORY "${parent}")
  file(CREATE_LINK "${CMAKE_CURRENT_SOURCE_DIR}" "${root}/${folder}" SYMBOLIC)

  set(target tephra_${name})
  if(NOT layer_SOURCES)
    add_library(${target} INTERFACE)
    target_include_directories(${target} INTERFACE "${root}")
    target_link_libraries(${target} INTERFACE ${layer_USES})
    return()
  endif()
  add_library(${target} STATIC ${layer_SOURCES})
  target_include_directories(${target} PUBLIC "${root}")
  target_link_libraries(${target} PUBLIC ${layer_USES} PRIVATE ${layer_HIDES})
  set_target_properties(${target} PROPERTIES
    CXX_VISIBILITY_PRESET hidden CUDA_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
  set_property(GLOBAL APPEND PROPERTY TEPHRA_LAYERS ${target})
  if(MAGMA_PRECOMPILE AND NOT layer_SOURCES MATCHES "\\.cu")
    target_precompile_headers(${target} REUSE_FROM tephra_precompiled)
  endif()
endfunction()

# Only the two standard headers that core/view.hpp brings to nearly every source anyway. More would
# hide a missing #include.
if(MAGMA_PRECOMPILE)
  file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
  add_library(tephra_precompiled OBJECT "${PROJECT_BINARY_DIR}/precompiled.cpp")
  target_precompile_headers(tephra_precompiled PRIVATE <algorithm> <complex>)
  set_target_properties(tephra_precompiled PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endif()
