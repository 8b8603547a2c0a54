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

  void do_cholesky_leaf(Uplo uplo, Out a, Index origin, IntsOut info) override {
    queue_.submit([=] { note_failure(Lapack<T>::potrf(uplo, in_host(a)), origin, in_host(info)); });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_cholesky(HostQueue& queue) { provide<HostCholesky>(queue); }

}  // namespace tephra::host
