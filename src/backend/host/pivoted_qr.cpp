// The plain twins of the kernels of pivoted QR.
#include "kernels/pivoted_qr.hpp"

#include <numeric>

#include "backend/host/families.hpp"
#include "backend/host/host_queue.hpp"
#include "lapack/lapack.hpp"
#include "lapack/orthogonal.hpp"

namespace tephra::host {
namespace {

template <class T>
void exchange_columns(HostView<T> a, Index one, Index other) {
  if (one != other && !a.empty()) std::swap_ranges(&a(0, one), &a(0, one) + a.rows(), &a(0, other));
}

template <class R>
struct PivotBid {
  PivotBid(HostView<const R> norms, Index column)
      : position(column),
        norm(norms(column, pivoting::kRemaining)),
        measured(norms(column, pivoting::kMeasured)),
        shrinkage(norms(column, pivoting::kShrinkage)) {}

  // The pivot has the least.
  auto order(Index fixed) const {
    return std::pair(~pivoting::key(norm, shrinkage, position < fixed), position);
  }

  Index position;
  R norm, measured, shrinkage;
};

// It works on a copy of the candidates in the pass's room. Returns the number of steps.
template <Scalar T>
Index factor_among_candidates(const pivoting::Pass<T>& pass) {
  const Index first = pass.steps.begin;
  const auto a = in_host(pass.a).rows_from(first);
  const auto room = in_host(pass.room);
  const auto column = [&](Index slot) {
    return first + (pass.chosen.empty() ? slot : in_host(pass.chosen)(slot));
  };
  const auto bid = [&](Index slot) { return PivotBid<Real<T>>(in_host(pass.norms), column(slot)); };
  std::vector<PivotBid<Real<T>>> bids;
  for (Index j = 0; j < room.cols(); ++j) {
    bids.push_back(bid(j));
    for (Index i = 0; i < a.rows(); ++i)
      room(i, j) = a(i, column(j)) - (pass.is_in_arrears ? room(i, j) : T{});
  }

  std::vector<Index> left(room.cols());
  std::iota(left.begin(), left.end(), 0);
  const auto order = [&](Index slot) { return bids[slot].order(pass.fixed); };
  const auto store = [&](Index slot) {
    std::copy_n(&room(0, slot), a.rows(), &a(0, column(slot)));
  };
  Index step = 0;
  for (; step < pass.steps.size(); ++step) {
    const Index best = *std::ranges::min_element(left, {}, order);
    const auto pivot = bids[best];
    if (pivoting::is_spoiled(pivot.norm, pivot.measured)) break;
    if (!pass.chosen.empty() && bid(room.cols()).order(pass.fixed) < order(best)) break;
    std::erase(left, best);
    const auto v = room.block({step, a.rows()}, {best, best + 1});
    const T tau = in_host(pass.tau)(first + step) = OrthogonalLapack<T>::larfg(v);
    in_host(pass.pivots)(first + step) = narrow(pivot.position);
    store(best);
    v(0) = 1;
    for (const Index j : left) {
      const auto y = room.block({step, a.rows()}, {j, j + 1});
      T w{};
      Lapack<T>::gemm(Op::adjoint, Op::none, conjugate(tau), v, y, T{0}, {&w, 1});
      Lapack<T>::gemm(Op::none, Op::none, T{-1}, v, {&w, 1}, T{1}, y);
      auto& own = bids[j];
      own.norm = pivoting::downdated(own.norm, own.measured, std::norm(y(0) / own.norm));
      if (own.position == first + step) own.position = pivot.position;
    }
  }
  if (pass.chosen.empty()) std::ranges::for_each(left, store);
  return step;
}

template <Scalar T>
class HostPivotedQr final : public PivotedQrKernels<T> {
 public:
  using R = Real<T>;
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  explicit HostPivotedQr(HostQueue& queue) : PivotedQrKernels<T>(queue), queue_(queue) {}

  Index most_candidates(Index /*rows*/) const override { return 48; }

 private:
  void do_measure_columns(In a, In factors, DeviceView<R> norms) override {
    queue_.submit([a = in_host(a), factors = in_host(factors), norms = in_host(norms)] {
      for (Index j = 0; j < a.cols(); ++j) {
        norms(j) = norms(j, pivoting::kMeasured) = OrthogonalLapack<T>::nrm2(a.cols({j, j + 1}));
        if (!factors.empty()) norms(j, pivoting::kShrinkage) = 1 / std::real(factors(j));
      }
    });
  }

  void do_downdate_norms(In r, DeviceView<R> norms) override {
    queue_.submit([r = in_host(r), norms = in_host(norms)] {
      for (Index j = 0; j < r.cols(); ++j) {
        R share = 0;
        for (Index i = 0; i < r.rows(); ++i) share += std::norm(r(i, j) / norms(j));
        norms(j) = pivoting::downdated(norms(j), norms(j, pivoting::kMeasured), share);
      }
    });
  }

  void do_choose_candidates(DeviceView<const R> norms, Index fixed, IntsOut chosen) override {
    queue_.submit([norms = in_host(norms), fixed, chosen] {
      std::vector<int> all(norms.rows());
      std::iota(all.begin(), all.end(), 0);
      std::ranges::partial_sort(all, all.begin() + chosen.rows(), {},
                                [&](int j) { return PivotBid<R>(norms, j).order(fixed); });
      std::copy_n(all.begin(), chosen.rows(), chosen.data());
    });
  }

  bool do_factor_candidates(const pivoting::Pass<T>& pass) override {
    queue_.submit([pass] { in_host(pass.taken)(0) = narrow(factor_among_candidates(pass)); });
    return true;
  }

  void do_swap_pivots(Index first, IntsIn pivots, Out a, Out w, DeviceView<R> norms) override {
    queue_.submit([=, pivots = in_host(pivots), norms = in_host(norms)] {
      for (Index j = 0; j < pivots.rows(); ++j) {
        exchange_columns(in_host(a), first + j, pivots(j));
        exchange_columns(in_host(w), first + j, pivots(j));
        for (Index fact = 0; fact < norms.cols(); ++fact)
          std::swap(norms(first + j, fact), norms(pivots(j), fact));
      }
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_pivoted_qr(HostQueue& queue) { provide<HostPivotedQr>(queue); }

}  // namespace tephra::host
