tephra_layer(magmablas
  SOURCES
    batched/cholesky.cu batched/lu_block.cu batched/lu_registers.cu batched/movement.cu
    batched/product.cu batched/qr_block.cu batched/qr_registers.cu batched/substitute.cu
    batched/tall.cu batched/update.cu
    blas/gemm.cu blas/norm.cu blas/trsm.cu blas/trsv.cu
    cholesky/leaf.cu
    device/stream.cu
    eigen/apply_chase.cu eigen/bisection.cu eigen/chase.cu eigen/deflate.cu
    eigen/hermitian_product.cu eigen/leaves.cu eigen/merge_vectors.cu eigen/reverse.cu
    eigen/roots.cu eigen/scaling.cu eigen/small.cu eigen/tridiagonalize.cu
    lu/infinities.cu lu/leaf.cu lu/small.cu lu/swap_and_solve.cu lu/tall.cu
    movement/elementwise.cu movement/permute.cu movement/symmetrize.cu
    movement/transpose_in_place.cu
    qr/householder.cu qr/leaf.cu qr/shrink_columns.cu qr/small.cu
  USES tephra_core CUDA::cudart)
target_compile_options(tephra_magmablas PRIVATE --expt-relaxed-constexpr)
