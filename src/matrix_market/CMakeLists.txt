file(GLOB sources CONFIGURE_DEPENDS *.cpp)
tephra_layer(matrix_market SOURCES ${sources} USES tephra_core)
