tephra_layer(triangular SOURCES inverse.cpp USES tephra_kernels)
