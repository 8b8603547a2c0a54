# libmagma_scalapack.so, the stand-in for ScaLAPACK's factorizations, and all that knows MPI.

# ScaLAPACK's declarations, for the tests and the benchmark too.
add_library(tephra_scalapack INTERFACE)
target_include_directories(tephra_scalapack INTERFACE "${PROJECT_BINARY_DIR}/layers/standin")
target_link_libraries(tephra_scalapack INTERFACE tephra_core PkgConfig::TEPHRA_SCALAPACK)

tephra_stand_in(magma_scalapack call.cpp exports.cpp offload.cpp redistribution.cpp)
target_link_libraries(magma_scalapack PRIVATE tephra_scalapack)
