add_subdirectory(support)
add_subdirectory(routines)

if(MAGMA_BUILD_TESTERS OR MAGMA_BUILD_TESTS)
  find_package(CLI11 2 REQUIRED)

  # The code of every tester, compiled and stored once.
  add_library(tephra_testers SHARED
    tester/blas_report.cpp tester/device.cpp tester/lapack_report.cpp tester/options.cpp
    tester/program.cpp tester/report.cpp tester/run.cpp tester/sizes.cpp)
  target_include_directories(tephra_testers PUBLIC .)
  target_link_libraries(tephra_testers
    PRIVATE tephra_catalogue tephra_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
  target_link_options(tephra_testers PRIVATE "LINKER:--exclude-libs,ALL")
  set_target_properties(tephra_testers PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON BUILD_RPATH_USE_ORIGIN ON
    INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)

  # One program, and a link to it for each tester.
  add_executable(magma_tester tester/main.cpp)
  target_link_libraries(magma_tester PRIVATE tephra_testers)
  list(TRANSFORM tester_names PREPEND "${CMAKE_CURRENT_BINARY_DIR}/testing_"
    OUTPUT_VARIABLE tester_links)
  foreach(link IN LISTS tester_links)
    file(CREATE_LINK magma_tester "${link}" SYMBOLIC)
  endforeach()
  file(GLOB validation CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" validation/*.py)
  foreach(script run_tests.py ${validation})
    configure_file(${script} ${script} COPYONLY)
  endforeach()
  add_custom_target(testers)
  add_dependencies(testers magma_tester)

  if(MAGMA_BUILD_TESTERS AND MAGMA_INSTALL)
    install(TARGETS tephra_testers)
    install(FILES ${tester_links} TYPE BIN)
    install(PROGRAMS run_tests.py TYPE BIN)
    cmake_path(SET package NORMALIZE "${CMAKE_INSTALL_BINDIR}/../share/magma/validation")
    install(FILES ${validation} DESTINATION "${package}")
    set_property(DIRECTORY "${PROJECT_SOURCE_DIR}" PROPERTY TEPHRA_TESTERS magma_tester)
  endif()
endif()

add_subdirectory(unit)
add_subdirectory(sparse)
