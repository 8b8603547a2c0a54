// The plain twin of Cholesky's kernel.
#include "kernels/cholesky.hpp"
#include "backend/host/families.hpp"
#include "backend/host/helpers.hpp"
#include "backend/host/host_queue.hpp"
#include "lapack/lapack.hpp"

namespace tephra::host {
namespace {

template <Scalar T>
class HostCholesky final : public CholeskyKernels<T> {
 public:
  explicit HostCholesky(HostQueue& queue) : CholeskyKernels<T>(queue), queue_(queue) {}

 private:
  using Out = DeviceView<T>;

  void do_cholesky_leaf(Uplo uplo, Out a, Index origin, HostView<int> info) override {
    queue_.submit([=] {
      const Index minor = Lapack<T>::potrf(uplo, in_host(a));
      if (minor != 0 && info(0) == 0) info(0) = narrow(origin + minor);
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_cholesky(HostQueue& queue) { provide<HostCholesky>(queue); }

}  // namespace tephra::host
