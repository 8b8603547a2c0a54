# The tests use each of PyTorch, CuPy and JAX that the interpreter has.
tephra_host_run(python "${Python_EXECUTABLE}" -B -m pytest -q -p no:cacheprovider
  "${CMAKE_CURRENT_SOURCE_DIR}")
set_property(TEST python APPEND PROPERTY ENVIRONMENT "PYTHONPATH=${PROJECT_BINARY_DIR}/python")
