tephra_layer(schur SOURCES early_deflation.cpp schur.cpp sweeps.cpp window_qr.cpp USES tephra_schedule)

# Like LAPACK, this is optimised in every build. GCC vectorizes no complex product that has to look
# out for infinities.
set_source_files_properties(window_qr.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON
  COMPILE_OPTIONS "-O3;$<$<CXX_COMPILER_ID:GNU>:-fcx-limited-range>")
