# What `cmake --install` lays down. Nothing in it names the prefix, so the tree can be moved.

include(CMakePackageConfigHelpers)

get_property(headers GLOBAL PROPERTY TEPHRA_PUBLIC_HEADERS)
get_property(sparse_headers GLOBAL PROPERTY TEPHRA_SPARSE_HEADERS)
install(FILES ${headers} ${sparse_headers} TYPE INCLUDE)
install(FILES LICENSE TYPE DOC)

get_property(testers DIRECTORY PROPERTY TEPHRA_TESTERS)  # set by testing/
set(programs magma_machine_display ${testers})
file(RELATIVE_PATH bin_to_lib "${CMAKE_INSTALL_FULL_BINDIR}" "${CMAKE_INSTALL_FULL_LIBDIR}")
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/${bin_to_lib}")
# The CUDA toolkit and a private OpenBLAS are seldom on the loader's path.
set_target_properties(magma ${programs} PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS ${programs})

# The CMake package.
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/magma")
set_target_properties(tephra_headers PROPERTIES EXPORT_NAME headers)
set(stand_ins magma_lapack)
if(MAGMA_ENABLE_SCALAPACK)
  list(APPEND stand_ins magma_scalapack)
  set_target_properties(magma_scalapack PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
endif()
install(TARGETS magma magma_static magma_sparse magma_sparse_static ${stand_ins} tephra_headers
  EXPORT magma-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
install(EXPORT magma-targets NAMESPACE magma:: DESTINATION "${package_dir}")

# Build systems ask for a version of MAGMA, so both packages give the API level.
file(STRINGS include/magma_types.h version_lines REGEX "^#define MAGMA_VERSION_")
string(REGEX MATCHALL "[0-9]+" api_level "${version_lines}")
list(JOIN api_level . api_level)
configure_file(cmake/magma-config.cmake.in package/magma-config.cmake @ONLY)
write_basic_package_version_file(package/magma-config-version.cmake
  VERSION ${api_level} COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/package/magma-config.cmake"
  "${PROJECT_BINARY_DIR}/package/magma-config-version.cmake" DESTINATION "${package_dir}")

# magma.pc and magma_sparse.pc.
cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX
  BASE_DIRECTORY "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" OUTPUT_VARIABLE pc_prefix)
file(RELATIVE_PATH pc_libdir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_LIBDIR}")
file(RELATIVE_PATH pc_includedir "${CMAKE_INSTALL_PREFIX}" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
set(pc_cflags "")
set(pc_libs -lmagma ${TEPHRA_OPENBLAS_LDFLAGS} -lm)  # MAGMA_Z_ABS calls hypot
if(MAGMA_ENABLE_FORTRAN)
  list(PREPEND pc_libs -ltephra_fortran)
endif()
if(MAGMA_ENABLE_CUDA)
  list(TRANSFORM CUDAToolkit_INCLUDE_DIRS PREPEND -I OUTPUT_VARIABLE pc_cflags)
  list(APPEND pc_libs "-L${CUDAToolkit_LIBRARY_DIR}" -lcublas -lcudart)
endif()
list(JOIN pc_cflags " " pc_cflags)
list(JOIN pc_libs " " pc_libs)
list(JOIN TEPHRA_LAPACKE_LDFLAGS " " pc_private_libs)
foreach(name magma magma_sparse)
  configure_file(cmake/${name}.pc.in package/${name}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/package/${name}.pc"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endforeach()
