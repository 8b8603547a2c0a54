# libmagma_sparse: the names of magmasparse.h, and Matrix Market files. The rest is in src/sparse.

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(magma_sparse SHARED ${sources})
target_link_libraries(magma_sparse PUBLIC magma PRIVATE tephra_core tephra_matrix_market)
target_include_directories(magma_sparse PRIVATE "${PROJECT_SOURCE_DIR}/src")
set(exports "${PROJECT_SOURCE_DIR}/src/api/exports.map")
target_link_options(magma_sparse PRIVATE "LINKER:--version-script=${exports}")
get_target_property(api_level magma VERSION)
get_target_property(soversion magma SOVERSION)
set_target_properties(magma_sparse PROPERTIES VERSION ${api_level} SOVERSION ${soversion}
  INSTALL_RPATH "$ORIGIN" INSTALL_RPATH_USE_LINK_PATH ON CXX_VISIBILITY_PRESET hidden)

add_library(magma_sparse_static STATIC $<TARGET_OBJECTS:magma_sparse>)
add_dependencies(magma_sparse_static magma_sparse)
target_link_libraries(magma_sparse_static INTERFACE magma_static)

foreach(name sparse sparse_static)
  add_library(magma::${name} ALIAS magma_${name})
  set_target_properties(magma_${name} PROPERTIES
    EXPORT_NAME ${name} OUTPUT_NAME magma_sparse LINKER_LANGUAGE CXX
    ARCHIVE_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib"
    LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/lib")
endforeach()
if(NOT MAGMA_INSTALL)
  set_target_properties(magma_sparse_static PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
