tephra_layer(pivoted_qr USES tephra_kernels)
