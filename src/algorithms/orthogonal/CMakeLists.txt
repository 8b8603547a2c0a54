tephra_layer(orthogonal USES tephra_kernels)
