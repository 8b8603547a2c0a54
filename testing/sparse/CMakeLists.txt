# The testers testing_Xsolver.
