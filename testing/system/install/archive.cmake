# Makes CPack's archive, unpacks it, runs its programs, and builds and runs the C example on it.
cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")

run("${CMAKE_CPACK_COMMAND}" --config "${build}/CPackConfig.cmake" -B "${scratch}/cpack")
file(GLOB archive "${scratch}/cpack/tephra-*.tar.gz")
file(ARCHIVE_EXTRACT INPUT "${archive}" DESTINATION "${scratch}/unpacked")
file(REMOVE_RECURSE "${scratch}/cpack")
file(GLOB unpacked "${scratch}/unpacked/*")

run("${unpacked}/${bindir}/magma_machine_display")
if(testers)
  run("${unpacked}/${bindir}/testing_dpotrf_gpu" -n 50)
endif()
build_with_cmake(C "${unpacked}" "${scratch}/build")
expect_example(C "${scratch}/build/shared")
expect_example(C "${scratch}/build/static")

file(REMOVE_RECURSE "${scratch}")
