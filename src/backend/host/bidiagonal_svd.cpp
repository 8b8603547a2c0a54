// The SVD of a bidiagonal matrix, by LAPACK.
#include "kernels/bidiagonal_svd.hpp"

#include <vector>

#include "backend/host/families.hpp"
#include "backend/host/members.hpp"
#include "lapack/singular_values.hpp"

namespace tephra::host {
namespace {

template <Scalar T>
class HostBidiagonalSvd final : public BidiagonalSvdKernels<T> {
 public:
  using R = Real<T>;
  using In = DeviceView<const R>;

  explicit HostBidiagonalSvd(HostQueue& queue) : BidiagonalSvdKernels<T>(queue), queue_(queue) {}

  Index work_bytes(Index /*order*/, bool /*vectors*/, Index /*leaf*/) const override { return 0; }

 private:
  void do_decompose(In d, In e, DeviceView<R> values, DeviceView<T> u, DeviceView<T> v,
                    Index /*leaf*/, IntsOut info, Bytes /*work*/) override {
    queue_.submit([=] {
      in_host(info)(0) = solve(in_host(d), in_host(e), in_host(values), in_host(u), in_host(v));
    });
  }

  static int solve(HostView<const R> d, HostView<const R> e, HostView<R> values, HostView<T> u,
                   HostView<T> v) {
    const Index n = d.rows();
    std::vector<R> entries(d.data(), d.data() + n);
    entries.insert(entries.end(), e.data(), e.data() + n - 1);
    R largest = 0;
    for (const R entry : entries) {
      if (!std::isfinite(entry)) return kNotFinite;
      largest = std::max(largest, std::abs(entry));
    }
    // For vectors LAPACK does not scale a small order. For values alone it always does.
    const Index size = u.empty() && v.empty() ? 0 : n;
    const R factor = size > 0 ? range_factor(largest) : 1;
    for (R& entry : entries) entry *= factor;
    entries.push_back(0);
    std::vector<R> vectors(2 * size * size);
    const HostView<R> left(vectors.data(), size, size, n);
    const HostView<R> right(vectors.data() + size * size, size, size, n);
    const Index info = lapack_bdsdc<R>({entries.data(), n}, {entries.data() + n, n}, left, right);
    for (Index j = 0; j < n; ++j) {
      values(j) = std::abs(entries[j]) / factor;  // LAPACK can leave -0
      for (Index i = 0; !u.empty() && i < n; ++i) u(i, j) = left(i, j);
      for (Index i = 0; !v.empty() && i < n; ++i) v(i, j) = right(j, i);
    }
    return narrow(info);
  }

  HostQueue& queue_;
};

}  // namespace

void provide_bidiagonal_svd(HostQueue& queue) { provide<HostBidiagonalSvd>(queue); }

}  // namespace tephra::host
