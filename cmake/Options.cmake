# Build options, languages and compiler flags.

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

include(CheckLanguage)
if(NOT DEFINED MAGMA_ENABLE_CUDA)
  check_language(CUDA)
endif()
string(COMPARE NOTEQUAL "${CMAKE_CUDA_COMPILER}" NOTFOUND have_nvcc)

option(MAGMA_ENABLE_CUDA "Build the CUDA back end" ${have_nvcc})
option(MAGMA_WERROR "Treat warnings as errors" OFF)
set(GPU_TARGET "sm_80 sm_90" CACHE STRING "GPU architectures, such as \"sm_80 sm_90\"")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${MAGMA_WERROR})
add_compile_options("$<$<COMPILE_LANGUAGE:C,CXX>:-Wall;-Wextra;-Wpedantic>")

if(MAGMA_ENABLE_CUDA)
  string(REGEX MATCHALL "[0-9]+" CMAKE_CUDA_ARCHITECTURES "${GPU_TARGET}")
  set(CMAKE_CUDA_STANDARD 20)
  set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
  enable_language(CUDA)
  find_package(CUDAToolkit REQUIRED)
endif()
