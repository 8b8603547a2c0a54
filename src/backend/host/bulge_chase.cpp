// The plain twins of the kernels of the multishift QR sweep.
#include "kernels/bulge_chase.hpp"

#include <vector>

#include "backend/host/families.hpp"
#include "backend/host/host_queue.hpp"
#include "lapack/lapack.hpp"

namespace tephra::host {
namespace {

template <Scalar T>
void chase_chain(const Shifts<Real<T>>& shifts, BulgeChain chain, HostView<T> h, HostView<T> u) {
  const int order = narrow(h.rows());
  Lapack<T>::fill(Part::all, T{0}, T{1}, u);
  for (int step = 0; step < chain.steps; ++step) {
    for (int bulge = 0; bulge < chain.bulges; ++bulge) {
      const int k = chain.column(bulge, step);
      if (!is_bulge_inside(k, order)) continue;
      const BulgeReflector<T, Real<T>> reflector(
          h, order, k, shifts.pairs.at((chain.first + bulge) % shifts.count));
      if (k >= 0) reflector.clear(h, k);
      const bool is_full = reflector.is_full();
      T none{};
      for (int j = k + 1; j < order; ++j)
        reflector.from_left(h(k + 1, j), h(k + 2, j), is_full ? h(k + 3, j) : none);
      for (const auto a : {h.top(reflector.rows_reached(order)), u}) {
        for (int i = 0; i < a.rows(); ++i)
          reflector.from_right(a(i, k + 1), a(i, k + 2), is_full ? a(i, k + 3) : none);
      }
    }
  }
}

// A <- U' A or A U.
template <Scalar T>
void multiply_in_place(Side side, HostView<const T> u, HostView<T> a) {
  std::vector<T> entries(a.rows() * a.cols());
  const HostView<T> copy(entries.data(), a.rows(), a.cols(), a.rows());
  Lapack<T>::copy(Part::all, a, copy);
  if (side == Side::left) {
    Lapack<T>::gemm(Op::adjoint, Op::none, T{1}, u, copy, T{0}, a);
  } else {
    Lapack<T>::gemm(Op::none, Op::none, T{1}, copy, u, T{0}, a);
  }
}

template <Scalar T>
class HostBulgeChase final : public BulgeChaseKernels<T> {
 public:
  explicit HostBulgeChase(HostQueue& queue) : BulgeChaseKernels<T>(queue), queue_(queue) {}

  Index widest_chase() const override { return kWidestWindow; }

 private:
  using Out = DeviceView<T>;

  template <class Entry>
  static HostView<Entry> of_window(DeviceView<Entry> u, int i, Range rows) {
    return in_host(u.block(0, i * u.rows(), rows.size(), rows.size()));
  }

  void do_chase(const Shifts<Real<T>>& shifts, const Windows& windows, const BulgeChains& chains,
                Out h, Out u) override {
    queue_.submit([=] {
      for (int i = 0; i < windows.count; ++i) {
        const Range rows = windows.rows.at(i);
        chase_chain(shifts, chains.at(i), in_host(h.block(rows, rows)), of_window(u, i, rows));
      }
    });
  }

  void do_transform(const Windows& windows, DeviceView<const T> u, Reach reach, Out h,
                    Out z) override {
    queue_.submit([=, h = in_host(h), z = in_host(z)] {
      for (int i = 0; i < windows.count; ++i) {
        const Range rows = windows.rows.at(i);
        const auto own = of_window(u, i, rows);
        const Range beside = reach.beside(rows);
        const Range above = reach.above(rows);
        if (!beside.empty()) multiply_in_place(Side::left, own, h.block(rows, beside));
        if (!above.empty()) multiply_in_place(Side::right, own, h.block(above, rows));
        if (!z.empty()) multiply_in_place(Side::right, own, z.cols(rows));
      }
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_bulge_chase(HostQueue& queue) { provide<HostBulgeChase>(queue); }

}  // namespace tephra::host
