set(CMAKE_C_STANDARD 99)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)

# Builds example_<name>. CTest runs it, on a GPU if there is one, and compares what it prints.
function(tephra_example source library output)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE ${library})
  add_test(NAME example.${name} COMMAND "${CMAKE_COMMAND}" "-DPROGRAM=$<TARGET_FILE:example_${name}>"
    "-DEXPECTED=${output}" -P "${CMAKE_CURRENT_SOURCE_DIR}/expect_output.cmake")
endfunction()

tephra_example(cholesky.c magma " 2.000\n 1.000 3.000\n 3.000 2.000 1.000\n")
tephra_example(batched.c magma "0: x = 1 2\n1: singular in column 2\n2: x = 3 -1\n")
tephra_example(views.cpp magma "1 1 1 1 2 2 2 2\n1 1 1 1 1 1 1 1\n")
tephra_example(least_squares.cpp magma "3.5 1.4\n")
tephra_example(collinear.cpp magma "rank 2 of 3\ncoefficients -1.00 5.00 4.00\n")
tephra_example(pca.cpp magma "component 1: 63.8% of the variance
component 2: 27.9% of the variance
component 3:  7.1% of the variance
component 4:  0.0% of the variance
lost: 1.2%\n")
tephra_example(sparse.c magma_sparse "x = 1.000 2.000 3.000 4.000\n")
tephra_example(poisson.cpp magma_sparse "u at the centre: 0.0736\n")
if(MAGMA_ENABLE_FORTRAN)
  tephra_example(solve.f90 magma::fortran "x =  1.000  2.000  3.000\n")
endif()

# The tutorial's page holds both the source of its program and what that must print.
add_executable(example_gaussian_process gaussian_process.cpp)
target_link_libraries(example_gaussian_process PRIVATE magma)
add_test(NAME example.tutorial COMMAND "${CMAKE_COMMAND}"
  "-DPROGRAM=$<TARGET_FILE:example_gaussian_process>" "-DPAGE=${PROJECT_SOURCE_DIR}/docs/tutorial.md"
  "-DSOURCE=${CMAKE_CURRENT_SOURCE_DIR}/gaussian_process.cpp"
  -P "${CMAKE_CURRENT_SOURCE_DIR}/tutorial.cmake")

if(MAGMA_ENABLE_SCALAPACK AND NOT MAGMA_SANITIZE)
  add_executable(example_scalapack scalapack.c)
  target_link_libraries(example_scalapack PRIVATE magma_scalapack PkgConfig::TEPHRA_SCALAPACK)
  tephra_mpi_test(example.scalapack ${TEPHRA_MPIRUN} -n 2 -x MAGMA_LAPACK_STATS=1
    -x MAGMA_LAPACK_MIN_N=100 "$<TARGET_FILE:example_scalapack>" 300)
  set_tests_properties(example.scalapack PROPERTIES
    PASS_REGULAR_EXPRESSION "x = 1.000 2.000 ... 300.000\n.*pdgetrf: 1 to Tephra;pdgetrf: 1 to Tephra.*x = 1.000 2.000 ... 300.000\n")
endif()
