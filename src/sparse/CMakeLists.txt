file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tephra_layer(sparse SOURCES ${sources} USES tephra_library tephra_kernels HIDES tephra_batched)
