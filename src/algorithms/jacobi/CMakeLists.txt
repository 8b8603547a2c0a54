tephra_layer(jacobi USES tephra_kernels)
