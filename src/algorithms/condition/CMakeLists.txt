tephra_layer(condition SOURCES condition.cpp USES tephra_runtime HIDES tephra_triangular)
