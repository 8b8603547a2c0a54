// The members of a back end's Kernels<T>, declared once for both back ends.
#pragma once

#include "runtime/kernels.hpp"

#define TEPHRA_KERNEL_OVERRIDES(T)                                                               \
  using In = DeviceView<const T>;                                                                \
  using Out = DeviceView<T>;                                                                     \
  using IntsIn = DeviceView<const int>;                                                          \
  using IntsOut = DeviceView<int>;                                                               \
  void gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) override;                      \
  void herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) override;                \
  void herk_stairs(Uplo uplo, Stairs stairs, In a, In b, Out c) override;                        \
  void trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) override;                       \
  void trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) override;              \
  void gather(Side side, IntsIn sources, In from, Out to) override;                              \
  void copy(Part part, In from, Out to) override;                                                \
  void fill(Part part, T off_diagonal, T diagonal, Out a) override;                              \
  void transpose(Op op, In from, Out to) override;                                               \
  void plan_swaps(IntsIn pivots, Index origin, IntsOut moves) override;                          \
  void permute_rows(IntsIn moves, Out a) override;                                               \
  void swap_and_solve(IntsIn pivots, Index origin, Out a, Range leaf, Index solve_end) override; \
  void apply_later_swaps(IntsIn pivots, IntsIn ends, Out a, IntsOut sources, Out scratch)        \
      override;                                                                                  \
  void extract_reflectors(In a, Out v) override;                                                 \
  void shrink_columns(Out a, Out factors) override;                                              \
  void apply_t(Side side, Op op, In gram, In tau, Out w) override;                               \
  void lu_leaf(Out a, IntsOut pivots, Index origin, IntsOut info) override;                      \
  void qr_leaf(Out a, Out tau, Out v, Out gram, Out scratch) override;                           \
  void cholesky_leaf(Uplo uplo, Out a, Index origin, IntsOut info) override
