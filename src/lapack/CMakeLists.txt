# OpenBLAS comes first, so that LAPACKE's calls resolve to it and not to the system's LAPACK.
tephra_layer(lapack SOURCES lapack.cpp USES tephra_core PkgConfig::OpenBLAS PkgConfig::LAPACKE)
