tephra_layer(ldl SOURCES ldl.cpp pivots.cpp
  USES tephra_runtime HIDES tephra_condition tephra_transfer tephra_triangular)
