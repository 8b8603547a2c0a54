tephra_layer(schur SOURCES early_deflation.cpp schur.cpp sweeps.cpp window_qr.cpp USES tephra_schedule)

# Like the LAPACK whose work it does, this is optimised in every build.
set_source_files_properties(window_qr.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)
