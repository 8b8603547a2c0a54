tephra_layer(schur SOURCES early_deflation.cpp schur.cpp USES tephra_schedule HIDES tephra_lapack)
