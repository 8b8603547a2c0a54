tephra_layer(core)
