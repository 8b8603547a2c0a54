# Languages and compiler flags.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)
if(PROJECT_IS_TOP_LEVEL)
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
endif()

add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>")
if(MAGMA_WERROR)
  # CMAKE_COMPILE_WARNING_AS_ERROR would need CMake 3.24.
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Werror>"
    "$<$<COMPILE_LANGUAGE:CUDA>:-Werror=all-warnings>")
endif()

set(TEPHRA_SANITIZER_FLAGS "")
if(MAGMA_SANITIZE STREQUAL "thread")
  set(TEPHRA_SANITIZER_FLAGS -fsanitize=thread)
elseif(MAGMA_SANITIZE)
  set(TEPHRA_SANITIZER_FLAGS
    -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
endif()
if(MAGMA_SANITIZE)
  add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:${TEPHRA_SANITIZER_FLAGS}>")
  # A Fortran program brings GCC's runtime, which lacks the handler of this check.
  add_compile_options("$<$<COMPILE_LANG_AND_ID:CXX,Clang>:-fno-sanitize=function>")
  add_link_options(${TEPHRA_SANITIZER_FLAGS})
endif()

function(tephra_targets_below folder variable)
  get_property(targets DIRECTORY "${folder}" PROPERTY BUILDSYSTEM_TARGETS)
  get_property(children DIRECTORY "${folder}" PROPERTY SUBDIRECTORIES)
  foreach(child IN LISTS children)
    tephra_targets_below("${child}" more)
    list(APPEND targets ${more})
  endforeach()
  set(${variable} ${targets} PARENT_SCOPE)
endfunction()

# Adds flags to every target in and below a folder. They override the build type's.
function(tephra_add_flags_below folder flags)
  tephra_targets_below("${folder}" targets)
  set_property(TARGET ${targets} APPEND PROPERTY COMPILE_OPTIONS "SHELL:${flags}")
endfunction()

# For the few sources whose loops would take most of an unoptimised run of the tests.
function(tephra_optimise target)
  set_source_files_properties(${ARGN} TARGET_DIRECTORY ${target}
    PROPERTIES COMPILE_OPTIONS -O1 SKIP_PRECOMPILE_HEADERS ON)
endfunction()

if(MAGMA_ENABLE_CUDA)
  include("${CMAKE_CURRENT_LIST_DIR}/GpuTarget.cmake")
  set(CMAKE_CUDA_ARCHITECTURES OFF)  # until nvcc is known to accept them
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  find_package(CUDAToolkit 12 REQUIRED)
  # CMake before 3.25.2 does not know that nvcc 12 has C++20.
  if(NOT CMAKE_CUDA20_STANDARD_COMPILE_OPTION)
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()

  execute_process(COMMAND "${CMAKE_CUDA_COMPILER}" --list-gpu-code OUTPUT_VARIABLE known)
  string(REGEX MATCHALL "[0-9]+" known "${known}")
  if(GPU_TARGET STREQUAL "auto")
    # The choice is kept, so that a folder shared by several machines is not rebuilt on each.
    execute_process(COMMAND nvidia-smi --query-gpu=compute_cap --format=csv,noheader
      OUTPUT_VARIABLE cards ERROR_QUIET TIMEOUT 20)
    tephra_choose_gpu_target("${cards}" "${known}" chosen)
    set_property(CACHE GPU_TARGET PROPERTY VALUE "${chosen}")
    message(STATUS "GPU_TARGET=auto chose ${chosen}; each entry adds minutes of CPU time")
  endif()
  tephra_read_gpu_target("${GPU_TARGET}" gpu_architectures gpu_flags)
  string(REGEX MATCHALL "[0-9]+" unknown "${gpu_architectures};${gpu_flags}")
  list(REMOVE_ITEM unknown ${known})
  if(unknown)
    list(GET unknown 0 unknown)
    list(JOIN known " sm_" known)
    message(FATAL_ERROR "GPU_TARGET: this nvcc has no sm_${unknown}. It knows sm_${known}.")
  endif()
  # Hopper's kernels use st.async, which CUDA 12.0 cannot assemble.
  list(GET gpu_architectures -1 newest)
  string(REGEX MATCH "[0-9]+" newest "${newest}")
  if(newest GREATER_EQUAL 90 AND CMAKE_CUDA_COMPILER_VERSION VERSION_LESS 12.1)
    message(FATAL_ERROR "GPU_TARGET: sm_90 needs CUDA 12.1 or later, but this nvcc is "
      "${CMAKE_CUDA_COMPILER_VERSION}. Use a newer toolkit, or name only earlier architectures.")
  endif()

  set(CMAKE_CUDA_ARCHITECTURES ${gpu_architectures})
  # By default nvcc compresses PTX, but not machine code.
  add_compile_options("$<$<COMPILE_LANGUAGE:CUDA>:${gpu_flags};-Xfatbin=-compress-all>")
  message(STATUS "CUDA ${CUDAToolkit_VERSION}, GPU_TARGET: ${GPU_TARGET}")
endif()
