# libmagma_lapack.so, the stand-in for LAPACK. Every process that it is preloaded into pays for its
# dependencies, so it uses no part of the C++ runtime, and opens libmagma only when a call needs it.

tephra_stand_in(magma_lapack exports.cpp offload.cpp usual_lapack.cpp)
target_compile_options(magma_lapack PRIVATE -fno-exceptions)
list(GET TEPHRA_OPENBLAS_LINK_LIBRARIES 0 openblas)
target_compile_definitions(magma_lapack PRIVATE "TEPHRA_OPENBLAS_PATH=\"${openblas}\""
  "TEPHRA_OPENBLAS_NAME=\"libopenblas${integer_width}.so.0\"")
