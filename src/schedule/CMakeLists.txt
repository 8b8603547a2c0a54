tephra_layer(schedule USES tephra_runtime)
