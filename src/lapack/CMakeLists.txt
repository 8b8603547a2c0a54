file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# OpenBLAS comes first, so that LAPACKE's calls resolve to it and not to the system's LAPACK.
tephra_layer(lapack SOURCES ${sources}
  USES tephra_core PkgConfig::TEPHRA_OPENBLAS PkgConfig::TEPHRA_LAPACKE ${CMAKE_DL_LIBS})
if(MAGMA_ILP64)
  target_compile_definitions(tephra_lapack PUBLIC LAPACK_ILP64)
endif()
