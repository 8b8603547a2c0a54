# The benchmark of CG.
