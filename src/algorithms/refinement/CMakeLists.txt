tephra_layer(refinement USES tephra_kernels)
