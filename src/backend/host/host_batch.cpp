#include "backend/host/host_batch.hpp"

#include <limits>
#include <span>
#include <vector>

#include "backend/host/host_queue.hpp"
#include "lapack/lapack.hpp"
#include "lapack/shrunk_columns.hpp"

namespace tephra::host {
namespace {

// Calls work(member, its result) in the queue's order.
template <class Result, class Work>
void for_each_member(HostQueue& queue, Batch<Result> results, Work work) {
  queue.submit([results, work] {
    for (Index member = 0; member < results.count(); ++member) {
      if (!results.has_failed(member)) work(member, in_host(results[member]));
    }
  });
}

template <class T>
void swap_lines_of(HostView<T> a, Side side, Index one, Index other) {
  const bool rows = side == Side::left;
  if (other < 0 || other >= (rows ? a.rows() : a.cols())) return;
  for (Index i = 0; i < (rows ? a.cols() : a.rows()); ++i) {
    rows ? std::swap(a(one, i), a(other, i)) : std::swap(a(i, one), a(i, other));
  }
}

template <Scalar T>
bool is_nan(T x) {
  return std::isnan(std::real(x)) || std::isnan(std::imag(x));
}

// The first of the leading min(m, n) columns that has failed, from 1; or 0.
template <class T, class Test>
int first_column(HostView<T> a, Test has_failed) {
  for (int j = 0; j < std::min(a.rows(), a.cols()); ++j) {
    if (has_failed(std::span(&a(0, j), a.rows()), j)) return j + 1;
  }
  return 0;
}

constexpr auto kHoldsNan = [](auto entries) {
  return std::ranges::any_of(entries, [](auto x) { return is_nan(x); });
};

constexpr auto kBadDiagonal = [](auto column, int j) {
  return std::abs(column[j]) == 0 || is_nan(column[j]);
};

// A NaN wins a GPU's search for a pivot. BLAS may pass over it, and so leave it among the factors.
constexpr auto kBadCandidates = [](auto column, int j) {
  return kBadDiagonal(column, j) || kHoldsNan(column.subspan(j));
};

// A GPU's reflectors carry a NaN down to the diagonal. LAPACK skips those that are the identity.
constexpr auto kNanInR = [](auto column, int j) { return kHoldsNan(column.first(j + 1)); };

template <class T>
HostView<T> column_of(std::vector<T>& entries) {
  return {entries.data(), std::ssize(entries)};
}

}  // namespace

template <Scalar T>
bool HostBatch<T>::is_one_leaf(Routine /*routine*/, Index /*rows*/, Index /*cols*/) const {
  return true;
}

template <Scalar T>
void HostBatch<T>::lu_leaf(Out a, Batch<BatchInt> pivots, BatchReport report) {
  for_each_member(queue_, a, [=](Index member, HostView<T> lu) {
    std::vector<int> found(pivots.rows());
    pivots.empty() ? Lapack<T>::getrf_nopiv(lu)
                   : Lapack<T>::getrf(lu, column_of(found), report.origin + 1);
    if (!pivots.empty()) std::ranges::copy(found, pivots[member].data());
    report.note(member,
                pivots.empty() ? first_column(lu, kBadDiagonal) : first_column(lu, kBadCandidates));
  });
}

template <Scalar T>
void HostBatch<T>::qr_leaf(Out a, Out tau, BatchReport report) {
  for_each_member(queue_, a, [=](Index member, HostView<T> qr) {
    std::vector<T> work(Lapack<T>::geqrf_work(qr.cols()));
    Lapack<T>::geqrf(qr, in_host(tau[member]), column_of(work));
    report.note(member, first_column(qr, kNanInR));
  });
}

template <Scalar T>
void HostBatch<T>::cholesky_leaf(Uplo uplo, Out a, BatchReport report) {
  for_each_member(queue_, a.unless_failed(nullptr), [=](Index member, HostView<T> factor) {
    report.note(member, narrow(Lapack<T>::potrf(uplo, factor)));
  });
}

template <Scalar T>
void HostBatch<T>::lu_update(In panel, Batch<const BatchInt> pivots, Index origin, Out c) {
  for_each_member(queue_, c, [=](Index member, HostView<T> columns) {
    for (Index j = 0; j < pivots.rows(); ++j) {
      swap_lines_of(columns, Side::left, j, in_host(pivots[member])(j) - 1 - origin);
    }
    const auto [l11, l21] = in_host(panel[member]).split_rows(panel.cols());
    const auto [a12, a22] = columns.split_rows(panel.cols());
    Lapack<T>::trsm(Side::left, Uplo::lower, Op::none, Diag::unit, l11, a12);
    Lapack<T>::gemm(Op::none, Op::none, T{-1}, l21, a12, T{1}, a22);
  });
}

// LAPACK writes to the reflectors, so it gets a copy.
template <Scalar T>
void HostBatch<T>::qr_update(In panel, In tau, Out c) {
  for_each_member(queue_, c, [=](Index member, HostView<T> columns) {
    std::vector<T> storage(Index{panel.rows()} * panel.cols());
    std::vector<T> work(columns.cols());
    const HostView<T> v(storage.data(), panel.rows(), panel.cols(), panel.rows());
    Lapack<T>::copy(Part::lower, in_host(panel[member]), v);
    const auto shrunk = shrink_columns_on_host(columns);
    Lapack<T>::ormqr(Op::adjoint, v, in_host(tau[member]), columns, column_of(work));
    for (const auto [j, factor] : shrunk) scale_column(1 / factor, columns.cols({j, j + 1}));
    // The later leaves must see a NaN that only identities have met.
    for (Index j = 0; j < columns.cols(); ++j) {
      const std::span column(&columns(0, j), columns.rows());
      if (kHoldsNan(column)) std::ranges::fill(column, std::numeric_limits<Real<T>>::quiet_NaN());
    }
  });
}

template <Scalar T>
void HostBatch<T>::subtract_product(Part part, Op op_a, Op op_b, In a, In b, Out c) {
  for_each_member(queue_, c, [=](Index member, HostView<T> result) {
    std::vector<T> storage(result.rows() * result.cols());
    const HostView<T> whole(storage.data(), result.rows(), result.cols(), result.rows());
    Lapack<T>::copy(part, result, whole);
    Lapack<T>::gemm(op_a, op_b, T{-1}, in_host(a[member]), in_host(b[member]), T{1}, whole);
    Lapack<T>::copy(part, whole, result);
  });
}

template <Scalar T>
void HostBatch<T>::trsm(Side side, Uplo uplo, Op op, Diag diag, In a, Out b) {
  for_each_member(queue_, b, [=](Index member, HostView<T> x) {
    Lapack<T>::trsm(side, uplo, op, diag, in_host(a[member]), x);
  });
}

template <Scalar T>
void HostBatch<T>::swap_lines(const Swaps& swaps, Out a) {
  for_each_member(queue_, a, [swaps](Index member, HostView<T> lines) {
    const auto pivots = in_host(swaps.pivots[member]);
    for (Index step = 0; step < pivots.rows(); ++step) {
      const Index j = swaps.backward ? pivots.rows() - 1 - step : step;
      const Index reach = swaps.panel > 0 ? j / swaps.panel * swaps.panel : lines.cols();
      swap_lines_of(lines.cols({0, std::min(reach, lines.cols())}), swaps.side, j,
                    std::max<Index>(pivots(j), 0) - 1);
    }
  });
}

template <Scalar T>
void HostBatch<T>::scale_and_shift(T alpha, T shift, Out a) {
  for_each_member(queue_, a, [=](Index /*member*/, HostView<T> x) {
    for (Index j = 0; j < x.cols(); ++j) {
      for (Index i = 0; i < x.rows(); ++i) {
        x(i, j) = (alpha == T{0} ? T{0} : alpha * x(i, j)) + (i == j ? shift : T{0});
      }
    }
  });
}

template <Scalar T>
void HostBatch<T>::check_diagonals(In a, BatchInt* info) {
  queue_.submit([=] {
    for (Index member = 0; member < a.count(); ++member) {
      info[member] = a.empty() ? 0 : first_column(in_host(a[member]), kBadDiagonal);
    }
  });
}

template <Scalar T>
void HostBatch<T>::list_pointers(void** list, void* first, Index stride_bytes, Index count) {
  queue_.submit([=] {
    for (Index i = 0; i < count; ++i) list[i] = static_cast<std::byte*>(first) + i * stride_bytes;
  });
}

#define TEPHRA_INSTANTIATE(T) template class HostBatch<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::host
