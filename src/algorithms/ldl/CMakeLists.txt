tephra_layer(ldl USES tephra_kernels)
