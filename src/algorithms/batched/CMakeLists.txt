tephra_layer(batched SOURCES batched.cpp USES tephra_kernels HIDES tephra_cholesky tephra_lu)
