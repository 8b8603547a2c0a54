add_library(tephra_schur INTERFACE)
