add_subdirectory(support)

if(MAGMA_BUILD_TESTERS OR MAGMA_BUILD_TESTS)
  find_package(CLI11 2 REQUIRED)
  add_subdirectory(blas)

  # The code of every tester, compiled and stored once.
  add_library(tephra_testers SHARED
    driver/device.cpp driver/operand.cpp driver/options.cpp driver/report.cpp driver/run.cpp
    driver/sizes.cpp driver/solver.cpp driver/usage.cpp)
  target_include_directories(tephra_testers PUBLIC .)
  target_link_libraries(tephra_testers
    PRIVATE tephra_testing_support tephra_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
  target_link_options(tephra_testers PRIVATE "LINKER:--exclude-libs,ALL")
  set_target_properties(tephra_testers PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON BUILD_RPATH_USE_ORIGIN ON
    INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)

  # tephra_add_testers(<source> <routine>...)
  #
  # A routine is an entry point of testers.hpp, and gives testing_{s,d,c,z}<routine>. <real>/<complex>
  # gives the two kinds of precision their own names, or no tester where a name is left out. The
  # first name is then the entry point.
  set(tester_table "")
  set(tester_links "")
  macro(tephra_add_testers source)
    target_sources(tephra_testers PRIVATE ${source})
    foreach(routine ${ARGN})
      string(REGEX MATCH "[^/]+" entry "${routine}")
      string(REGEX REPLACE "/.*" "" real "${routine}")
      string(REGEX REPLACE ".*/" "" complex "${routine}")
      foreach(name s${real} d${real} c${complex} z${complex})
        if(name MATCHES "..")
          string(APPEND tester_table "    Tester{\"${name}\", tephra::tester::${entry}},\n")
          list(APPEND tester_links "${CMAKE_CURRENT_BINARY_DIR}/testing_${name}")
        endif()
      endforeach()
    endforeach()
  endmacro()

  tephra_add_testers(testing_geqrf.cpp geqrf geqrf_gpu geqrf_mgpu)
  tephra_add_testers(testing_getrf.cpp getrf getrf_gpu getrf_mgpu)
  tephra_add_testers(testing_potrf.cpp potrf potrf_gpu potrf_mgpu)
  tephra_add_testers(testing_solvers.cpp
    getrs getrs_gpu gesv gesv_gpu gesv_nopiv_gpu potrs potrs_gpu posv posv_gpu
    getri_gpu potri_gpu trtri_gpu lauum_gpu
    orgqr_gpu/ungqr_gpu ormqr_gpu/unmqr_gpu geqrs_gpu geqrs3_gpu gels gels_gpu)
  tephra_add_testers(testing_batched.cpp
    getrf_batched getrf_nopiv_batched getrs_batched gesv_batched getri_batched
    potrf_batched potrs_batched posv_batched geqrf_batched geqrs_batched trsm_batched)
  tephra_add_testers("testing_blas.cpp;blas/command_line.cpp;blas/report.cpp"
    axpy scal copy swap dot nrm2 iamax gemv gemm syrk /herk trmm trsm lacpy laset geadd transpose lange
    gemv_batched gemm_batched)
  target_link_libraries(tephra_testers PRIVATE tephra_testing_blas)

  # One program, and a link to it for each tester.
  configure_file(main.cpp.in main.cpp @ONLY)
  add_executable(magma_tester "${CMAKE_CURRENT_BINARY_DIR}/main.cpp")
  target_link_libraries(magma_tester PRIVATE tephra_testers)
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
