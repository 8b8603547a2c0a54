// The plain twins of the kernels for reflectors.
#include <vector>

#include "backend/host/families.hpp"
#include "backend/host/host_queue.hpp"
#include "kernels/householder.hpp"
#include "lapack/lapack.hpp"
#include "lapack/shrunk_columns.hpp"

namespace tephra::host {
namespace {

template <Scalar T>
void write_reflectors(HostView<const T> a, HostView<T> v) {
  Lapack<T>::copy(Part::lower, a, v);
  Lapack<T>::fill(Part::upper, T{0}, T{1}, v);
}

template <Scalar T>
class HostHouseholder final : public HouseholderKernels<T> {
 public:
  explicit HostHouseholder(HostQueue& queue) : HouseholderKernels<T>(queue), queue_(queue) {}

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  void do_extract_reflectors(In a, Out v) override {
    queue_.submit([=] { write_reflectors(in_host(a), in_host(v)); });
  }

  void do_shrink_columns(Out a, Out factors) override {
    queue_.submit([a = in_host(a), factors = in_host(factors)] {
      std::fill_n(factors.data(), factors.rows(), T{1});
      for (const auto [j, factor] : shrink_columns_on_host(a)) factors(j) = factor;
    });
  }

  // With D = diag(conj(tau)) and G strictly lower, T' = inv(I + D G) D.
  void do_apply_t(Side side, Op op, In gram, In tau, Out w) override {
    queue_.submit([side, op, gram = in_host(gram), tau = in_host(tau), w = in_host(w)] {
      const Index n = gram.rows();
      std::vector<T> storage(n * n);
      const HostView<T> scaled(storage.data(), n, n, n);
      for (Index j = 0; j < n; ++j) {
        for (Index i = j + 1; i < n; ++i) scaled(i, j) = conjugate(tau(i)) * gram(i, j);
      }
      const bool adjoint = op == Op::adjoint;
      const auto scale = [&] {
        for (Index j = 0; j < w.cols(); ++j) {
          for (Index i = 0; i < w.rows(); ++i) {
            const T factor = tau(side == Side::left ? i : j);
            w(i, j) *= adjoint ? conjugate(factor) : factor;
          }
        }
      };
      const bool scales_first = adjoint == (side == Side::left);
      if (scales_first) scale();
      Lapack<T>::trsm(side, Uplo::lower, adjoint ? Op::none : Op::adjoint, Diag::unit, scaled, w);
      if (!scales_first) scale();
    });
  }

  void do_qr_leaf(Out a, Out tau, Out v, Out gram, Out /*scratch*/) override {
    queue_.submit([a = in_host(a), tau = in_host(tau), v = in_host(v), gram = in_host(gram)] {
      std::vector<T> work(Lapack<T>::geqrf_work(a.cols()));
      Lapack<T>::geqrf(a, tau, {work.data(), std::ssize(work)});
      if (v.empty()) return;
      write_reflectors<T>(a, v);
      Lapack<T>::herk(Uplo::lower, Op::adjoint, 1, v, 0, gram);
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_householder(HostQueue& queue) { provide<HostHouseholder>(queue); }

}  // namespace tephra::host
