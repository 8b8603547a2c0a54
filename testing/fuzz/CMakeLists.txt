set(targets matrix_market_target.cpp settings_target.cpp stand_in_target.cpp)

# libfuzzer.cpp is here so that every build compiles it.
tephra_test(fuzz SOURCES ${targets} libfuzzer.cpp mutation_test.cpp
  USES tephra_testing_support tephra_runtime tephra_standin_common)

# The program of `make fuzz`. It has its own instrumented copy of the parsers.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  add_executable(fuzz EXCLUDE_FROM_ALL ${targets} libfuzzer.cpp ../../src/runtime/settings.cpp
    ../../src/standin/common/message.cpp ../../src/standin/common/settings.cpp
    ../../src/matrix_market/line_reader.cpp ../../src/matrix_market/reader.cpp
    ../support/matrix.cpp ../support/matrix_market.cpp ../support/parallel.cpp)
  target_include_directories(fuzz PRIVATE .. ../../src)
  target_link_libraries(fuzz PRIVATE tephra_lapack Threads::Threads)
  set(flags -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all -g)
  target_compile_options(fuzz PRIVATE ${flags})
  target_link_options(fuzz PRIVATE ${flags})
  set_target_properties(fuzz PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
endif()
