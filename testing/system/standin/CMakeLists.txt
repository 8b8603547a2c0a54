tephra_test(standin
  SOURCES eigen_semantics_test.cpp refusals_test.cpp semantics_test.cpp settings_test.cpp
  USES magma_lapack tephra_standin_common tephra_testing_support PER_BACKEND)

# It links the library's objects, to observe their queues.
tephra_test(writes PER_BACKEND SOURCES writes_test.cpp $<TARGET_OBJECTS:tephra_api> USES tephra_api)
set_tests_properties(writes.gpu PROPERTIES COST 3)
target_include_directories(test_writes PRIVATE "${PROJECT_SOURCE_DIR}/testing")

# A sanitized library cannot be preloaded into other programs.
if(MAGMA_SANITIZE)
  return()
endif()

function(add_client name kind)
  if(kind STREQUAL "PROGRAM")
    add_executable(${name} client.c)
  else()
    add_library(${name} MODULE client.c)
  endif()
  target_include_directories(${name} PRIVATE "${PROJECT_BINARY_DIR}/include")
  target_link_libraries(${name} PRIVATE ${ARGN} Threads::Threads)
endfunction()

set(openblas ${TEPHRA_OPENBLAS_LINK_LIBRARIES})
add_client(standin_plain PROGRAM ${openblas})
add_client(standin_linked PROGRAM magma_lapack ${openblas})
add_client(standin_as_needed PROGRAM -Wl,--as-needed magma_lapack ${openblas})
add_client(standin_plain_module MODULE ${openblas})
add_client(standin_linked_module MODULE -Wl,--no-as-needed magma_lapack ${openblas})
foreach(mock other_width failing_magma)
  add_library(standin_${mock} MODULE ${mock}.c)
  target_include_directories(standin_${mock} PRIVATE "${PROJECT_BINARY_DIR}/include")
  set_target_properties(standin_${mock} PROPERTIES POSITION_INDEPENDENT_CODE ON)
endforeach()
set_target_properties(standin_plain_module standin_linked_module PROPERTIES POSITION_INDEPENDENT_CODE ON)

# Debian's NumPy and SciPy call the plain names. testing/python has those of pip.
set(python /usr/bin/python3 -B)
set(library --library "$<TARGET_FILE:magma_lapack>")
set(here "${CMAKE_CURRENT_SOURCE_DIR}")
tephra_host_run(standin.processes ${python} "${here}/processes_test.py" ${library}
  --clients "${CMAKE_CURRENT_BINARY_DIR}")

# Debian's programs have 32-bit integers.
if(MAGMA_ILP64)
  return()
endif()

# CTest lists a test as disabled where its packages are missing. `make check` installs them.
function(add_debian_test name needed)
  tephra_host_run(${name} ${ARGN})
  if(NOT EXISTS "${needed}")
    set_tests_properties(${name} PROPERTIES DISABLED ON)
  endif()
endfunction()

add_debian_test(standin.numpy /usr/lib/python3/dist-packages/scipy
  ${python} "${here}/numpy_test.py" ${library})
set(programs "/usr/lib/${CMAKE_LIBRARY_ARCHITECTURE}/lapack")
set(suite ${python} "${here}/lapack_suite.py" ${library} --programs "${programs}")
foreach(precision s d c z)
  # LAPACK's own block sizes mean nothing to Tephra, so one precision goes through all of them.
  set(brief --one-lapack-nb)
  if(precision STREQUAL "d")
    set(brief "")
  endif()
  add_debian_test(standin.lapack_suite.${precision} "${programs}/xlintst${precision}"
    ${suite} --paths GE PO QR LQ LS --precisions ${precision} ${brief})
endforeach()
add_debian_test(standin.lapack_suite.eigen "${programs}/xeigtstd"
  ${suite} --paths SEP SG --one-lapack-nb --sizes 0 1 5 16)
add_debian_test(standin.lapack_suite.svd "${programs}/xeigtstd"
  ${suite} --paths SVD --precisions d c --one-lapack-nb --sizes 1 9)
add_debian_test(standin.lapack_suite.geev "${programs}/xeigtstd"
  ${suite} --paths EV --precisions d c --sizes 0 1 2 12 --no-trace)
add_debian_test(standin.lapack_suite.pivoted "${programs}/xlintstd"
  ${suite} --paths QP SY --one-lapack-nb --sizes 0 1 9)
add_debian_test(standin.lapack_suite.mixed "${programs}/xlintstds"
  ${suite} --paths MGE MPO --precisions d z --sizes 0 1 13)
