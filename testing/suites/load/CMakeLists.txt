tephra_test(load PER_BACKEND THREADS SOURCES footprint.cpp load_test.cpp
  USES tephra_test_cases ${CMAKE_DL_LIBS})
# It looks for leaks in the free memory of the whole card, which other tests would move.
set_tests_properties(load.gpu PROPERTIES RUN_SERIAL ON)
