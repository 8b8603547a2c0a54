tephra_layer(batched SOURCES batched.cpp USES tephra_kernels)
