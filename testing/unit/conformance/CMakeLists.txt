file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
tephra_test(conformance PER_BACKEND SOURCES ${sources} USES tephra_test_runtime)
tephra_optimise(test_conformance operand.cpp reference.cpp)

add_subdirectory(schur)
