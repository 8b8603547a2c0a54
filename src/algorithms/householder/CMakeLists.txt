tephra_layer(householder SOURCES reflectors.cpp USES tephra_kernels)
