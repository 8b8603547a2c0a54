file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" */*.cu)
tephra_layer(magmablas SOURCES ${sources} USES tephra_core CUDA::cudart)
target_compile_options(tephra_magmablas PRIVATE --expt-relaxed-constexpr)
