tephra_layer(svd USES tephra_kernels)
