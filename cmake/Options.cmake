# The build's options. docs/install.md describes them.
# Inside another project, Tephra builds only its library and leaves that project's settings alone.

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

if(DEFINED CMAKE_CUDA_COMPILER OR DEFINED ENV{CUDACXX})
  set(have_nvcc ON)
else()
  # NVIDIA's packages do not put nvcc on the PATH.
  find_program(nvcc_path nvcc NO_CACHE
    HINTS ${CUDAToolkit_ROOT} ENV CUDAToolkit_ROOT ENV CUDA_PATH
    PATHS /usr/local/cuda PATH_SUFFIXES bin)
  set(have_nvcc OFF)
  if(nvcc_path)
    set(have_nvcc ON)
  endif()
endif()

option(MAGMA_ENABLE_CUDA "Build the CUDA back end" ${have_nvcc})
option(MAGMA_ILP64 "Make magma_int_t 64 bits wide, and link the matching OpenBLAS and LAPACKE" OFF)
option(MAGMA_BUILD_TESTERS "Build the testing_* programs" ${PROJECT_IS_TOP_LEVEL})
option(MAGMA_BUILD_TESTS "Build the tests that CTest runs" ${PROJECT_IS_TOP_LEVEL})
option(MAGMA_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(MAGMA_BUILD_PYTHON "Build the Python package in the folder python" OFF)
option(MAGMA_INSTALL "Add the library to what `cmake --install` lays down" ${PROJECT_IS_TOP_LEVEL})
option(MAGMA_WERROR "Treat warnings as errors" OFF)
set(MAGMA_SANITIZE OFF CACHE STRING
  "ON for the address and undefined-behaviour sanitizers, or thread for the thread sanitizer")
option(MAGMA_UNITY_TESTS "Compile each target of the tests, testers and benchmarks as one unit" OFF)
option(MAGMA_UNITY_KERNELS "Compile the CUDA kernels in a few large units" OFF)
option(MAGMA_PRECOMPILE "Precompile the standard headers that the whole library uses" OFF)
set(MAGMA_TEST_FLAGS -O1 CACHE STRING "Compiler flags for the code of the tests")
set(GPU_TARGET auto CACHE STRING
  "GPU architectures, such as \"sm_80 sm_90\" or \"Ampere Hopper\"; auto is this machine's")

string(TOUPPER "${MAGMA_SANITIZE}" sanitize)
if(MAGMA_SANITIZE AND NOT sanitize MATCHES "^(THREAD|ON|YES|Y|TRUE|1)$")
  message(FATAL_ERROR "MAGMA_SANITIZE must be OFF, ON or thread, not \"${MAGMA_SANITIZE}\".")
elseif(sanitize STREQUAL "THREAD")
  set(MAGMA_SANITIZE thread)
elseif(MAGMA_SANITIZE)
  set(MAGMA_SANITIZE ON)
endif()

if(MAGMA_ENABLE_CUDA AND NOT have_nvcc)
  message(FATAL_ERROR "MAGMA_ENABLE_CUDA is ON, but nvcc is neither on the PATH nor in "
    "/usr/local/cuda/bin. Set CMAKE_CUDA_COMPILER, or turn MAGMA_ENABLE_CUDA off.")
elseif(NOT have_nvcc)
  message(STATUS "nvcc is neither on the PATH nor in /usr/local/cuda/bin: "
    "building the host back end only")
elseif(NOT MAGMA_ENABLE_CUDA)
  message(STATUS "MAGMA_ENABLE_CUDA is OFF: building the host back end only")
elseif(nvcc_path)
  set(CMAKE_CUDA_COMPILER "${nvcc_path}" CACHE FILEPATH "CUDA compiler")
endif()
