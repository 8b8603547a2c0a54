// The routines that libmagma_sparse passes on to libmagma, where the queues and the kernels are.
// Each is X(letter, scalar, name, the function behind it, (parameters), arguments...).
#pragma once

#include "magmasparse.h"

// clang-format off
#define TEPHRA_SPARSE_ROUTINES(X, p, C, T) \
  TEPHRA_SPARSE_LIST(X, p, T, C, magma_##p##_matrix, magma_##p##_solver_par, \
                     magma_##p##_preconditioner, magma_##p##opts, magma_##p##_operator)

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types
#define TEPHRA_SPARSE_LIST(X, p, T, C, M, Solver, Precond, Options, Operator) \
  X(p, T, csrset, csrset, (magma_int_t m, magma_int_t n, magma_index_t* row, magma_index_t* col, \
                           C* val, M* A, magma_queue_t queue), m, n, row, col, val, A, queue) \
  X(p, T, vset, vset, (magma_int_t m, magma_int_t n, C* val, M* v, magma_queue_t queue), \
    m, n, val, v, queue) \
  X(p, T, csrget, csrget, (M A, magma_int_t* m, magma_int_t* n, magma_index_t** row, \
                           magma_index_t** col, C** val, magma_queue_t queue), \
    A, m, n, row, col, val, queue) \
  X(p, T, vget, vget, (M v, magma_int_t* m, magma_int_t* n, C** val, magma_queue_t queue), \
    v, m, n, val, queue) \
  X(p, T, vcopy, vcopy, (M v, magma_int_t* m, magma_int_t* n, C* val, magma_queue_t queue), \
    v, m, n, val, queue) \
  X(p, T, vinit, vinit, (M* x, magma_location_t location, magma_int_t rows, magma_int_t cols, \
                         C value, magma_queue_t queue), x, location, rows, cols, value, queue) \
  X(p, T, mfree, mfree, (M* A, magma_queue_t queue), A, queue) \
  X(p, T, mtransfer, mtransfer, (M A, M* B, magma_location_t from, magma_location_t to, \
                                 magma_queue_t queue), A, B, from, to, queue) \
  X(p, T, mconvert, mconvert, (M A, M* B, magma_storage_t old_format, magma_storage_t new_format, \
                               magma_queue_t queue), A, B, old_format, new_format, queue) \
  X(p, T, mtranspose, mtranspose, (M A, M* B, magma_queue_t queue), A, B, queue) \
  X(p, T, print_matrix, print, (M A, magma_queue_t queue), A, queue) \
  X(p, T, _spmv, spmv, (C alpha, M A, M x, C beta, M y, magma_queue_t queue), \
    alpha, A, x, beta, y, queue) \
  X(p, T, solverinfo_init, initialize, (Solver* solver_par, Precond* precond_par, \
                                        magma_queue_t queue), solver_par, precond_par, queue) \
  X(p, T, solverinfo_free, forget_both, (Solver* solver_par, Precond* precond_par, \
                                    magma_queue_t queue), solver_par, precond_par, queue) \
  X(p, T, precondfree, forget, (Precond* precond_par, magma_queue_t queue), precond_par, queue) \
  X(p, T, _precondsetup, set_up, (M A, M b, Solver* solver_par, Precond* precond_par, \
                                  magma_queue_t queue), A, b, solver_par, precond_par, queue) \
  X(p, T, _solver, solve_matrix, (M A, M b, M* x, Options* opts, magma_queue_t queue), \
    A, b, x, opts, queue) \
  X(p, T, _solver_operator, solve_operator, (Operator apply, void* context, M b, M* x, \
                                             Options* opts, magma_queue_t queue), \
    apply, context, b, x, opts, queue)
// NOLINTEND(bugprone-macro-parentheses)
// clang-format on
