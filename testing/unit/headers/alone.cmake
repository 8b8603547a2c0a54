# Fails unless each header that MAGMA's programs name compiles alone without a warning, and
# declares what they expect.

function(expect_declared header name)
  list(TRANSFORM FOLDERS PREPEND -I)
  file(WRITE alone.c "#include <${header}>\nint main(void) { return sizeof(&${name}) == 0; }\n")
  execute_process(COMMAND "${COMPILER}" -std=c99 -Werror -fsyntax-only ${FOLDERS} alone.c
    COMMAND_ERROR_IS_FATAL ANY)
endfunction()

expect_declared(magma_types.h magma_vec_const)
expect_declared(magma_auxiliary.h magma_zmalloc)
expect_declared(magma_threadsetting.h magma_get_parallel_numthreads)
expect_declared(magma_copy.h magma_setmatrix)
expect_declared(magma_s.h magma_sgels_gpu)
expect_declared(magmablas_z.h magma_zdotc)
expect_declared(magma_cbatched.h magma_cgetrf_batched)
expect_declared(magma_dvbatched.h magma_dset_pointer)
expect_declared(magma_vbatched.h magma_spotrf_batched)
expect_declared(magma_zlapack.h lapackf77_zgetrf)
