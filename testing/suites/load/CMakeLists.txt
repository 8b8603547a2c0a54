tephra_test(load PER_BACKEND THREADS SOURCES footprint.cpp load_test.cpp
  USES tephra_test_cases ${CMAKE_DL_LIBS})
