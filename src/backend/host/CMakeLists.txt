file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tephra_layer(backend_host SOURCES ${sources} USES tephra_kernels tephra_lapack)
