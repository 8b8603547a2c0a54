/* Solves a small sparse system with IDR(s) and an incomplete LU factorization. */
#include <magmasparse.h>
#include <stdio.h>

int main(void) {
  magma_index_t row[] = {0, 3, 6, 9, 12};
  magma_index_t col[] = {0, 1, 2, 0, 1, 3, 0, 2, 3, 1, 2, 3};
  double val[] = {4, -2, -1, -1, 4, -1, -1, 4, -2, -1, -1, 4};
  double rhs[] = {-3, 3, 3, 11};
  double solution[] = {0, 0, 0, 0}; /* the first guess */

  if (magma_init() != MAGMA_SUCCESS) return 1;
  magma_queue_t queue = NULL;
  magma_queue_create(0, &queue);

  magma_d_matrix A = {0}, b = {0}, x = {0};
  magma_dopts opts = {0};
  opts.solver_par.solver = Magma_PIDRMERGE;
  opts.precond_par.solver = Magma_ILU;

  /* Each routine prints the cause of its failure. */
  const int failed = magma_dcsrset(4, 4, row, col, val, &A, queue) ||
                     magma_dvset(4, 1, rhs, &b, queue) || magma_dvset(4, 1, solution, &x, queue) ||
                     magma_dsolverinfo_init(&opts.solver_par, &opts.precond_par, queue) ||
                     magma_d_precondsetup(A, b, &opts.solver_par, &opts.precond_par, queue) ||
                     magma_d_solver(A, b, &x, &opts, queue);
  if (!failed) printf("x = %.3f %.3f %.3f %.3f\n", x.val[0], x.val[1], x.val[2], x.val[3]);

  magma_dsolverinfo_free(&opts.solver_par, &opts.precond_par, queue);
  magma_queue_destroy(queue);
  magma_finalize();
  return failed;
}
