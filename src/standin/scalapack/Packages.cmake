# Finds Open MPI and its ScaLAPACK, and sets MAGMA_ENABLE_SCALAPACK to whether they are used.

set(MAGMA_SCALAPACK auto CACHE STRING
  "Build libmagma_scalapack.so: ON, OFF, or auto for wherever Open MPI and ScaLAPACK are found")
string(TOLOWER "${MAGMA_SCALAPACK}" wanted)
set(MAGMA_ENABLE_SCALAPACK OFF)
if(NOT wanted)
  return()
endif()

if(MAGMA_ILP64)
  set(obstacle "ScaLAPACK has 32-bit integers, and MAGMA_ILP64 is ON")
else()
  pkg_check_modules(TEPHRA_SCALAPACK QUIET IMPORTED_TARGET scalapack-openmpi ompi-c)
  set(obstacle "pkg-config does not find both scalapack-openmpi and ompi-c")
endif()

if(TEPHRA_SCALAPACK_FOUND AND NOT MAGMA_ILP64)
  set(MAGMA_ENABLE_SCALAPACK ON)
  target_compile_definitions(PkgConfig::TEPHRA_SCALAPACK INTERFACE OMPI_SKIP_MPICXX)
elseif(wanted STREQUAL "auto")
  message(STATUS "Not building libmagma_scalapack.so: ${obstacle}")
else()
  message(FATAL_ERROR "MAGMA_SCALAPACK is ${MAGMA_SCALAPACK}, but ${obstacle}.")
endif()

# A CTest entry on the host back end, whose command starts ranks: maybe as root, and on few cores.
set(TEPHRA_MPIRUN mpirun --oversubscribe)
function(tephra_mpi_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set(settings MAGMA_DEVICES=host OPENBLAS_NUM_THREADS=1 OMPI_ALLOW_RUN_AS_ROOT=1
    OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_mpi_yield_when_idle=1)
  set_tests_properties(${name} PROPERTIES ENVIRONMENT "${settings}" RUN_SERIAL ON TIMEOUT 600)
endfunction()
