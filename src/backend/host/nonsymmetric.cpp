// The plain twins of the kernels of the nonsymmetric eigenproblem.
#include "kernels/nonsymmetric.hpp"

#include "backend/host/families.hpp"
#include "backend/host/host_queue.hpp"
#include "lapack/nonsymmetric.hpp"

namespace tephra::host {
namespace {

template <Scalar T>
class HostNonsymmetric final : public NonsymmetricKernels<T> {
 public:
  explicit HostNonsymmetric(HostQueue& queue) : NonsymmetricKernels<T>(queue), queue_(queue) {}

  Index balance_bytes(Index /*order*/) const override { return 0; }
  Index hessenberg_bytes(Index /*order*/, Index /*width*/) const override { return 0; }

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using Values = NonsymmetricKernels<T>::Values;

  void do_balance(bool scales, In a, Out b, Balancing how, Bytes /*work*/) override {
    queue_.submit([=] {
      const Range active = NonsymmetricLapack<T>::balance(
          scales, in_host(a), in_host(b), {in_host(how.order), in_host(how.exponents)});
      in_host(how.active)(0) = narrow(active.begin);
      in_host(how.active)(1) = narrow(active.end);
    });
  }

  void do_to_hessenberg(Out a, Range active, Index /*width*/, Out tau, Bytes /*work*/) override {
    queue_.submit([=] { NonsymmetricLapack<T>::gehrd(in_host(a), active, in_host(tau)); });
  }

  void do_triangular_vectors(Side side, Out t, Values /*values*/, Out x) override {
    queue_.submit([=] { NonsymmetricLapack<T>::trevc(side, in_host(t), false, in_host(x)); });
  }

  void do_unbalance(Side side, Balancing how, In t, In from, Out to) override {
    queue_.submit([=] {
      NonsymmetricLapack<T>::unbalance(side, {in_host(how.order), in_host(how.exponents)},
                                       in_host(t), in_host(from), in_host(to));
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_nonsymmetric(HostQueue& queue) { provide<HostNonsymmetric>(queue); }

}  // namespace tephra::host
