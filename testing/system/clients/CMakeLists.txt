# Small programs that make the calls of well-known users of MAGMA, and check the results. Each runs
# on a GPU if there is one.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(client_${name} ${source})
  target_link_libraries(client_${name} PRIVATE magma ${CMAKE_DL_LIBS})
  add_test(NAME client.${name} COMMAND client_${name})
  set_tests_properties(client.${name} PROPERTIES
    LABELS gpu ENVIRONMENT OPENBLAS_NUM_THREADS=1 TIMEOUT 600)
endforeach()
