// The plain twin of the kernel of the multishift QR sweep.
#include "kernels/bulge_chase.hpp"
#include "backend/host/families.hpp"
#include "backend/host/host_queue.hpp"
#include "lapack/lapack.hpp"

namespace tephra::host {
namespace {

template <Scalar T>
void chase_chain(const BulgeChain<Real<T>>& chain, HostView<T> h, HostView<T> u) {
  const int order = narrow(h.rows());
  Lapack<T>::fill(Part::all, T{0}, T{1}, u);
  for (int step = 0; step < chain.steps; ++step) {
    for (int bulge = 0; bulge < chain.bulges; ++bulge) {
      const int k = chain.column(bulge, step);
      if (!is_bulge_inside(k, order)) continue;
      const BulgeReflector<T, Real<T>> reflector(h, order, k, chain.shifts.at(bulge));
      reflector.clear_bulge(h);
      for (int j = k + 1; j < order; ++j) reflector.reflect_column(h, j);
      for (int i = 0; i < reflector.rows_reached(order); ++i) reflector.reflect_row(h, i);
      for (int i = 0; i < order; ++i) reflector.reflect_row(u, i);
    }
  }
}

template <Scalar T>
class HostBulgeChase final : public BulgeChaseKernels<T> {
 public:
  explicit HostBulgeChase(HostQueue& queue) : BulgeChaseKernels<T>(queue), queue_(queue) {}

  Index max_bulges() const override { return kMaxBulges; }

 private:
  void do_chase(const BulgeChain<Real<T>>& chain, DeviceView<T> h, DeviceView<T> u) override {
    queue_.submit([chain, h, u] { chase_chain(chain, in_host(h), in_host(u)); });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_bulge_chase(HostQueue& queue) { provide<HostBulgeChase>(queue); }

}  // namespace tephra::host
