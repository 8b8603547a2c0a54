# --gtest_filter=-*TenThousand* leaves a run that is short enough for any sanitizer.
tephra_test(load PER_BACKEND SOURCES footprint.cpp load_test.cpp
  USES tephra_test_cases ${CMAKE_DL_LIBS})
