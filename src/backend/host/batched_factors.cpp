// The batched factorizations: LAPACK on one member after another.
#include <limits>
#include <vector>

#include "backend/host/families.hpp"
#include "backend/host/host_queue.hpp"
#include "backend/host/member_steps.hpp"
#include "kernels/batched_factors.hpp"
#include "lapack/lapack.hpp"
#include "lapack/shrunk_columns.hpp"

namespace tephra::host {
namespace {

// A GPU's reflectors carry a NaN down to the diagonal. LAPACK skips those that are the identity.
constexpr auto kNanInR = [](auto column, int j) { return kHoldsNan(column.first(j + 1)); };

template <class T>
HostView<T> column_of(std::vector<T>& entries) {
  return {entries.data(), std::ssize(entries)};
}

template <Scalar T>
class HostBatchedLu final : public BatchedLuKernels<T> {
 public:
  explicit HostBatchedLu(HostQueue& queue) : BatchedLuKernels<T>(queue), queue_(queue) {}

 private:
  using In = Batch<const T>;
  using Out = Batch<T>;

  bool is_one_leaf(Index /*rows*/, Index /*cols*/, Index /*count*/) const override { return true; }

  void do_lu_leaf(Out a, Batch<BatchInt> pivots, BatchReport report) override {
    for_each_member(queue_, a, [=](Index member, HostView<T> lu) {
      if (pivots.empty()) Lapack<T>::getrf_nopiv(lu);
      report.note(member, pivots.empty()
                              ? first_column(lu, kBadDiagonal)
                              : factor_with_pivots(lu, in_host(pivots[member]), report.origin));
    });
  }

  void do_lu_update(In panel, Batch<const BatchInt> pivots, Index origin, Out c) override {
    for_each_member(queue_, c, [=](Index member, HostView<T> columns) {
      apply_lu_panel(in_host(panel[member]), in_host(pivots[member]), origin, columns);
    });
  }

  HostQueue& queue_;
};

template <Scalar T>
class HostBatchedQr final : public BatchedQrKernels<T> {
 public:
  explicit HostBatchedQr(HostQueue& queue) : BatchedQrKernels<T>(queue), queue_(queue) {}

 private:
  using In = Batch<const T>;
  using Out = Batch<T>;

  bool is_one_leaf(Index /*rows*/, Index /*cols*/, Index /*count*/) const override { return true; }

  void do_qr_leaf(Out a, Out tau, BatchReport report) override {
    for_each_member(queue_, a, [=](Index member, HostView<T> qr) {
      std::vector<T> work(Lapack<T>::geqrf_work(qr.cols()));
      Lapack<T>::geqrf(qr, in_host(tau[member]), column_of(work));
      report.note(member, first_column(qr, kNanInR));
    });
  }

  void do_qr_update(In panel, In tau, Out c) override { reflect(Op::adjoint, panel, tau, c); }
  void do_multiply_by_q(In qr, In tau, Out c) override { reflect(Op::none, qr, tau, c); }

  void do_copy_adjoint(In from, Out to) override {
    for_each_member(queue_, to, [=](Index member, HostView<T> adjoint) {
      Lapack<T>::transpose(Op::adjoint, in_host(from[member]), adjoint);
    });
  }

  // LAPACK writes to the reflectors, so it gets a copy.
  void reflect(Op op, In panel, In tau, Out c) {
    for_each_member(queue_, c, [=](Index member, HostView<T> columns) {
      std::vector<T> storage(Index{panel.rows()} * panel.cols());
      std::vector<T> work(columns.cols());
      const HostView<T> v(storage.data(), panel.rows(), panel.cols(), panel.rows());
      Lapack<T>::copy(Part::lower, in_host(panel[member]), v);
      const auto shrunk = shrink_columns_on_host(columns);
      Lapack<T>::ormqr(op, v, in_host(tau[member]), columns, column_of(work));
      for (const auto [j, factor] : shrunk) scale_column(1 / factor, columns.cols({j, j + 1}));
      // The later leaves must see a NaN that only identities have met.
      for (Index j = 0; j < columns.cols(); ++j) {
        const std::span column(&columns(0, j), columns.rows());
        if (kHoldsNan(column)) std::ranges::fill(column, std::numeric_limits<Real<T>>::quiet_NaN());
      }
    });
  }

  HostQueue& queue_;
};

template <Scalar T>
class HostBatchedCholesky final : public BatchedCholeskyKernels<T> {
 public:
  explicit HostBatchedCholesky(HostQueue& queue)
      : BatchedCholeskyKernels<T>(queue), queue_(queue) {}

 private:
  using Out = Batch<T>;

  bool is_one_leaf(Index /*rows*/, Index /*cols*/, Index /*count*/) const override { return true; }

  void do_cholesky_leaf(Uplo uplo, Out a, BatchReport report) override {
    for_each_member(queue_, a.unless_failed(nullptr), [=](Index member, HostView<T> factor) {
      report.note(member, narrow(Lapack<T>::potrf(uplo, factor)));
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_batched_factors(HostQueue& queue) {
  provide<HostBatchedLu>(queue);
  provide<HostBatchedQr>(queue);
  provide<HostBatchedCholesky>(queue);
}

}  // namespace tephra::host
