tephra_layer(magmablas
  SOURCES
    cholesky_leaf.cu elementwise.cu gemm.cu lu_leaf.cu lu_small.cu lu_tall.cu permute.cu qr_householder.cu
    qr_leaf.cu qr_small.cu stream.cu swap_and_solve.cu trsm.cu trsv.cu
    norm.cu shrink_columns.cu symmetrize.cu transpose_in_place.cu
    batched/cholesky.cu batched/lu_block.cu batched/lu_registers.cu batched/movement.cu
    batched/product.cu batched/qr_block.cu batched/qr_registers.cu batched/substitute.cu
    batched/tall.cu batched/update.cu
  USES tephra_core CUDA::cudart)
target_compile_options(tephra_magmablas PRIVATE --expt-relaxed-constexpr)
