tephra_layer(jacobi SOURCES batched_svd.cpp USES tephra_kernels)
