tephra_layer(kernels SOURCES blas.cpp USES tephra_runtime)
