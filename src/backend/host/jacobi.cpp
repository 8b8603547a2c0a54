// The SVD of each member, by LAPACK's gesvd: its Jacobi routines take no wide matrix, and leave out
// the vectors of zero singular values.
#include "kernels/jacobi.hpp"

#include "backend/host/families.hpp"
#include "backend/host/members.hpp"
#include "lapack/singular_values.hpp"

namespace tephra::host {
namespace {

template <Scalar T>
class HostJacobi final : public JacobiKernels<T> {
 public:
  using R = Real<T>;

  explicit HostJacobi(HostQueue& queue) : JacobiKernels<T>(queue), queue_(queue) {}

  // A copy of A, and V'. OpenBLAS 0.3.21's gemv reads past a row, so there is a column to spare.
  Index work_bytes(const BatchedSvd<T>& problem, Index /*leaf*/) const override {
    return (Index{problem.a.rows()} + problem.v.cols()) * (problem.a.cols() + Index{1}) *
           Index{sizeof(T)};
  }

 private:
  void do_decompose(const BatchedSvd<T>& problem, Bytes work) override {
    for_each_member(queue_, problem.values, [=](Index member, HostView<R> values) {
      const auto own = [&](Batch<T> all) {
        return all.empty() ? HostView<T>() : in_host(all[member]);
      };
      problem.info[member] = solve(in_host(problem.a[member]), values, own(problem.u),
                                   own(problem.v), reinterpret_cast<T*>(work.data()));
    });
  }

  static int solve(HostView<const T> a, HostView<R> values, HostView<T> u, HostView<T> v, T* work) {
    const HostView<T> copy(work, a.rows(), a.cols(), a.rows());
    const std::span entries(work, a.rows() * a.cols());
    for (Index j = 0; j < a.cols(); ++j) std::copy_n(&a(0, j), a.rows(), &copy(0, j));
    R largest = 0;
    for (const T entry : entries) {
      if (is_nan(entry * R{0})) {
        std::fill_n(values.data(), values.rows(), std::numeric_limits<R>::quiet_NaN());
        return kNotFinite;
      }
      largest = std::max({largest, std::abs(std::real(entry)), std::abs(std::imag(entry))});
    }
    const R factor = range_factor(largest);
    for (T& entry : entries) entry *= factor;
    const HostView<T> vt(work + entries.size(), v.cols(), v.rows(), values.rows());
    const Index info = lapack_gesvd<T>(copy, values, u, vt);
    for (Index j = 0; j < values.rows(); ++j) {
      values(j) = std::abs(values(j)) / factor;  // LAPACK can leave -0
      for (Index i = 0; i < v.rows(); ++i) v(i, j) = conjugate(vt(j, i));
    }
    return info == 0 ? 0 : 1;
  }

  HostQueue& queue_;
};

}  // namespace

void provide_jacobi(HostQueue& queue) { provide<HostJacobi>(queue); }

}  // namespace tephra::host
