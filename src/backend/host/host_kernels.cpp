#include "backend/host/host_kernels.hpp"

#include <vector>

#include "backend/host/host_queue.hpp"
#include "lapack/lapack.hpp"
#include "lapack/shrunk_columns.hpp"
#include "runtime/trapezoid.hpp"

namespace tephra::host {
namespace {

template <Scalar T>
void write_reflectors(HostView<const T> a, HostView<T> v) {
  Lapack<T>::copy(Part::lower, a, v);
  Lapack<T>::fill(Part::upper, T{0}, T{1}, v);
}

void note_failure(Index column, Index origin, HostView<int> info) {
  if (origin == 0) info(0) = 0;
  if (column != 0 && info(0) == 0) info(0) = static_cast<int>(origin + column);
}

}  // namespace

template <Scalar T>
void HostKernels<T>::gemm(Op op_a, Op op_b, T alpha, In a, In b, T beta, Out c) {
  queue_.submit(
      [=] { Lapack<T>::gemm(op_a, op_b, alpha, in_host(a), in_host(b), beta, in_host(c)); });
}

template <Scalar T>
void HostKernels<T>::herk(Uplo uplo, Op op, Real<T> alpha, In a, Real<T> beta, Out c) {
  split_trapezoid_update(
      uplo, op, a, c,
      [&](In x, Out triangle) {
        queue_.submit(
            [=] { Lapack<T>::herk(uplo, op, alpha, in_host(x), beta, in_host(triangle)); });
      },
      [&](Op op_x, Op op_y, In x, In y, Out rest) { gemm(op_x, op_y, alpha, x, y, beta, rest); });
}

template <Scalar T>
void HostKernels<T>::herk_stairs(Uplo uplo, Stairs stairs, In a, In b, Out c) {
  split_stairs_update<T>(*this, uplo, stairs, a, b, c, [](const auto&...) { return false; });
}

template <Scalar T>
void HostKernels<T>::trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) {
  queue_.submit([=] { Lapack<T>::trsm(side, uplo, op, diag, in_host(a), in_host(b)); });
}

template <Scalar T>
void HostKernels<T>::trmm(Side side, Uplo uplo, Op op, Diag diag, T alpha, In a, Out b) {
  queue_.submit([=] { Lapack<T>::trmm(side, uplo, op, diag, alpha, in_host(a), in_host(b)); });
}

template <Scalar T>
void HostKernels<T>::gather(Side side, IntsIn sources, In from, Out to) {
  queue_.submit([side, sources = in_host(sources), from = in_host(from), to = in_host(to)] {
    for (Index j = 0; j < to.cols(); ++j) {
      for (Index i = 0; i < to.rows(); ++i) {
        to(i, j) = side == Side::left ? from(sources(i), j) : from(i, sources(j));
      }
    }
  });
}

template <Scalar T>
void HostKernels<T>::copy(Part part, In from, Out to) {
  queue_.submit([=] { Lapack<T>::copy(part, in_host(from), in_host(to)); });
}

template <Scalar T>
void HostKernels<T>::fill(Part part, T off_diagonal, T diagonal, Out a) {
  queue_.submit([=] { Lapack<T>::fill(part, off_diagonal, diagonal, in_host(a)); });
}

template <Scalar T>
void HostKernels<T>::transpose(Op op, In from, Out to) {
  queue_.submit([=] { Lapack<T>::transpose(op, in_host(from), in_host(to)); });
}

template <Scalar T>
void HostKernels<T>::plan_swaps(IntsIn pivots, Index origin, IntsOut moves) {
  queue_.submit([origin, pivots = in_host(pivots), moves = in_host(moves)] {
    const auto source_of = [&](Index row) {
      for (Index j = pivots.rows() - 1; j >= 0; --j) {
        const Index pivot = pivots(j) - origin;
        if (row == j || row == pivot) row = j + pivot - row;
      }
      return static_cast<int>(row);
    };
    for (Index j = 0; j < pivots.rows(); ++j) {
      moves(j, 0) = source_of(j);
      moves(j, 1) = static_cast<int>(pivots(j) - origin);
      moves(j, 2) = source_of(moves(j, 1));
    }
  });
}

template <Scalar T>
void HostKernels<T>::permute_rows(IntsIn moves, Out a) {
  queue_.submit([moves = in_host(moves), a = in_host(a)] {
    std::vector<std::pair<T, T>> moved(moves.rows());
    for (Index col = 0; col < a.cols(); ++col) {
      for (Index j = 0; j < moves.rows(); ++j) {
        moved[j] = {a(moves(j, 0), col), a(moves(j, 2), col)};
      }
      for (Index j = 0; j < moves.rows(); ++j) std::tie(a(j, col), a(moves(j, 1), col)) = moved[j];
    }
  });
}

template <Scalar T>
void HostKernels<T>::swap_and_solve(IntsIn pivots, Index origin, Out a, Range leaf,
                                    Index solve_end) {
  queue_.submit([origin, leaf, solve_end, pivots = in_host(pivots), a = in_host(a)] {
    Lapack<T>::swap_rows(pivots, origin, 0, a.cols({0, leaf.begin}));
    Lapack<T>::swap_rows(pivots, origin, 0, a.cols_from(leaf.end));
    const auto top = a.top(leaf.size());
    Lapack<T>::trsm(Side::left, Uplo::lower, Op::none, Diag::unit, top.cols(leaf),
                    top.cols({leaf.end, solve_end}));
  });
}

template <Scalar T>
void HostKernels<T>::apply_later_swaps(IntsIn pivots, IntsIn ends, Out a, IntsOut /*sources*/,
                                       Out /*scratch*/) {
  queue_.submit([pivots = in_host(pivots), ends = in_host(ends), a = in_host(a)] {
    const Index first_column = ends(ends.rows() - 1, 1) - a.cols();
    Range panel;
    for (Index p = 0; p < ends.rows(); ++p) {
      panel = {panel.end, ends(p, 1) - first_column};
      Lapack<T>::swap_rows(pivots, 0, ends(p), a.cols(panel));
    }
  });
}

template <Scalar T>
void HostKernels<T>::extract_reflectors(In a, Out v) {
  queue_.submit([=] { write_reflectors(in_host(a), in_host(v)); });
}

template <Scalar T>
void HostKernels<T>::shrink_columns(Out a, Out factors) {
  queue_.submit([a = in_host(a), factors = in_host(factors)] {
    std::fill_n(factors.data(), factors.rows(), T{1});
    for (const auto [j, factor] : shrink_columns_on_host(a)) factors(j) = factor;
  });
}

// With D = diag(conj(tau)) and G strictly lower, T' = inv(I + D G) D.
template <Scalar T>
void HostKernels<T>::apply_t(Side side, Op op, In gram, In tau, Out w) {
  queue_.submit([side, op, gram = in_host(gram), tau = in_host(tau), w = in_host(w)] {
    const Index n = gram.rows();
    std::vector<T> storage(n * n);
    const HostView<T> scaled(storage.data(), n, n, n);
    for (Index j = 0; j < n; ++j) {
      for (Index i = j + 1; i < n; ++i) scaled(i, j) = conjugate(tau(i)) * gram(i, j);
    }
    const bool adjoint = op == Op::adjoint;
    const auto scale = [&] {
      for (Index j = 0; j < w.cols(); ++j) {
        for (Index i = 0; i < w.rows(); ++i) {
          const T factor = tau(side == Side::left ? i : j);
          w(i, j) *= adjoint ? conjugate(factor) : factor;
        }
      }
    };
    const bool scales_first = adjoint == (side == Side::left);
    if (scales_first) scale();
    Lapack<T>::trsm(side, Uplo::lower, adjoint ? Op::none : Op::adjoint, Diag::unit, scaled, w);
    if (!scales_first) scale();
  });
}

template <Scalar T>
void HostKernels<T>::lu_leaf(Out a, IntsOut pivots, Index origin, IntsOut info) {
  queue_.submit([=] {
    const Index zero_pivot = pivots.empty() ? Lapack<T>::getrf_nopiv(in_host(a))
                                            : Lapack<T>::getrf(in_host(a), in_host(pivots), origin);
    note_failure(zero_pivot, origin, in_host(info));
  });
}

template <Scalar T>
void HostKernels<T>::qr_leaf(Out a, Out tau, Out v, Out gram, Out /*scratch*/) {
  queue_.submit([a = in_host(a), tau = in_host(tau), v = in_host(v), gram = in_host(gram)] {
    std::vector<T> work(Lapack<T>::geqrf_work(a.cols()));
    Lapack<T>::geqrf(a, tau, {work.data(), std::ssize(work)});
    if (v.empty()) return;
    write_reflectors<T>(a, v);
    Lapack<T>::herk(Uplo::lower, Op::adjoint, 1, v, 0, gram);
  });
}

template <Scalar T>
void HostKernels<T>::cholesky_leaf(Uplo uplo, Out a, Index origin, IntsOut info) {
  queue_.submit([=] { note_failure(Lapack<T>::potrf(uplo, in_host(a)), origin, in_host(info)); });
}

#define TEPHRA_INSTANTIATE(T) template class HostKernels<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::host
