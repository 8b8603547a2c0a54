tephra_layer(transfer SOURCES links.cpp staged_copier.cpp USES tephra_runtime)
