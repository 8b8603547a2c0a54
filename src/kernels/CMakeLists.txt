file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tephra_layer(kernels SOURCES ${sources} USES tephra_runtime)
