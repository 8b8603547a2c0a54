# A family may use those before it.
add_library(tephra_algorithms INTERFACE)
foreach(family triangular householder lu cholesky qr ranks condition batched eigen
               refinement orthogonal pivoted_qr ldl varying_batches svd jacobi schur nonsymmetric)
  add_subdirectory(${family})
  target_link_libraries(tephra_algorithms INTERFACE tephra_${family})
endforeach()
