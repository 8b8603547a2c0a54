add_subdirectory(support)

if(MAGMA_BUILD_TESTERS OR MAGMA_BUILD_TESTS)
  set(factorizations geqrf getrf potrf)
  find_package(CLI11 2 REQUIRED)

  # The code of every tester, compiled and stored once. Each program is one call into it.
  list(TRANSFORM factorizations REPLACE ".+" "testing_\\0.cpp" OUTPUT_VARIABLE sources)
  add_library(tephra_testers SHARED ${sources}
    driver/device.cpp driver/operand.cpp driver/options.cpp driver/report.cpp driver/run.cpp
    driver/sizes.cpp driver/usage.cpp)
  target_include_directories(tephra_testers PUBLIC .)
  target_link_libraries(tephra_testers
    PRIVATE tephra_testing_support tephra_runtime CLI11::CLI11 nlohmann_json::nlohmann_json)
  target_link_options(tephra_testers PRIVATE "LINKER:--exclude-libs,ALL")
  set_target_properties(tephra_testers PROPERTIES
    CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON BUILD_RPATH_USE_ORIGIN ON
    INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON)

  list(TRANSFORM factorizations REPLACE ".+" "\\0;\\0_gpu;\\0_mgpu" OUTPUT_VARIABLE routines)
  set(testers "")
  foreach(routine IN LISTS routines)
    foreach(precision s d c z)
      set(tester testing_${precision}${routine})
      configure_file(main.cpp.in main/${tester}.cpp @ONLY)
      add_executable(${tester} "${CMAKE_CURRENT_BINARY_DIR}/main/${tester}.cpp")
      target_link_libraries(${tester} PRIVATE tephra_testers)
      # Otherwise the linker reads OpenBLAS and cuBLAS again for every program.
      target_link_options(${tester} PRIVATE "LINKER:--allow-shlib-undefined")
      set_target_properties(${tester} PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
      list(APPEND testers ${tester})
    endforeach()
  endforeach()
  add_custom_target(testers)
  add_dependencies(testers ${testers})

  if(MAGMA_BUILD_TESTERS)
    install(TARGETS tephra_testers)
    set_property(DIRECTORY "${PROJECT_SOURCE_DIR}" PROPERTY TEPHRA_TESTERS ${testers})
  endif()
endif()

add_subdirectory(unit)
