// The plain twins of the kernels of pivoted QR.
#include "kernels/pivoted_qr.hpp"
#include "backend/host/families.hpp"
#include "backend/host/host_queue.hpp"
#include "lapack/lapack.hpp"
#include "lapack/orthogonal.hpp"

namespace tephra::host {
namespace {

template <class T>
void exchange_columns(HostView<T> a, Index one, Index other) {
  if (one != other) std::swap_ranges(&a(0, one), &a(0, one) + a.rows(), &a(0, other));
}

template <Scalar T>
void factor_pivoted_panel(const PivotedPanel<T>& panel) {
  const auto a = in_host(panel.a);
  const auto w = in_host(panel.w);
  const auto norms = in_host(panel.norms);
  const auto factors = in_host(panel.factors);
  const auto key = [&](Index j) { return pivot_key(norms(j), std::real(factors(j))); };
  const auto subtract = [](HostView<T> x, HostView<T> y, HostView<T> from) {
    Lapack<T>::gemm(Op::none, Op::none, T{-1}, x, y, T{1}, from);
  };

  for (Index k = panel.cols.begin; k < panel.cols.end; ++k) {
    const Index done = k - panel.cols.begin;
    const Range before{panel.cols.begin, k};
    const Range rows{k, a.rows()};
    const Range rest{k + 1, a.cols()};

    Index pivot = k;
    for (Index j = rest.begin; k >= panel.fixed && j < rest.end; ++j) {
      if (key(j) > key(pivot)) pivot = j;
    }
    in_host(panel.pivots)(k) = narrow(pivot);
    exchange_columns(a, k, pivot);
    exchange_columns(w, k, pivot);
    std::swap(factors(k), factors(pivot));
    for (const Index kind : {0, 1}) norms(pivot, kind) = norms(k, kind);

    const auto v = a.block(rows, {k, k + 1});
    subtract(a.block(rows, before), w.block(0, k, done, 1), v);
    const T tau = in_host(panel.tau)(k) = OrthogonalLapack<T>::larfg(v);
    const T beta = std::exchange(v(0), T{1});

    // The new row of W is tau' v' (A - V W). Its finished columns take the products with V.
    Lapack<T>::gemm(Op::adjoint, Op::none, conjugate(tau), v,
                    a.block(rows, {before.begin, rest.end}), T{0},
                    w.block({done, done + 1}, {before.begin, rest.end}));
    subtract(w.block({done, done + 1}, before), w.block({0, done}, rest),
             w.block({done, done + 1}, rest));
    const Range so_far{before.begin, k + 1};
    subtract(a.block({k, k + 1}, so_far), w.block({0, done + 1}, rest), a.block({k, k + 1}, rest));
    v(0) = beta;

    const Range below{k + 1, a.rows()};
    for (Index j = rest.begin; !below.empty() && j < rest.end; ++j) {
      norms(j) = downdated_norm(norms(j), norms(j, 1), std::abs(a(k, j)));
      if (!(norms(j) < 0)) continue;
      const auto column = a.block(below, {j, j + 1});
      subtract(a.block(below, so_far), w.block(0, j, done + 1, 1), column);
      std::fill_n(&w(0, j), done + 1, T{0});
      norms(j) = norms(j, 1) = OrthogonalLapack<T>::nrm2(column);
    }
  }
}

template <Scalar T>
class HostPivotedQr final : public PivotedQrKernels<T> {
 public:
  explicit HostPivotedQr(HostQueue& queue) : PivotedQrKernels<T>(queue), queue_(queue) {}

 private:
  void do_measure_columns(DeviceView<const T> a, DeviceView<Real<T>> norms) override {
    queue_.submit([a = in_host(a), norms = in_host(norms)] {
      for (Index j = 0; j < a.cols(); ++j)
        norms(j) = norms(j, 1) = OrthogonalLapack<T>::nrm2(a.cols({j, j + 1}));
    });
  }

  void do_factor_panel(const PivotedPanel<T>& panel) override {
    queue_.submit([panel] { factor_pivoted_panel(panel); });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_pivoted_qr(HostQueue& queue) { provide<HostPivotedQr>(queue); }

}  // namespace tephra::host
