tephra_layer(pivoted_qr SOURCES pivoted_qr.cpp USES tephra_schedule HIDES tephra_lapack tephra_qr)
