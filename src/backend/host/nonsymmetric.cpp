// The plain twins of the kernels of the nonsymmetric eigenproblem.
#include "kernels/nonsymmetric.hpp"

#include <numeric>
#include <vector>

#include "backend/host/families.hpp"
#include "backend/host/host_queue.hpp"
#include "lapack/lapack.hpp"
#include "lapack/nonsymmetric.hpp"

namespace tephra::host {
namespace {

template <class R>
void normalize_eigenvector(std::vector<std::complex<R>>& x, bool is_real) {
  const auto by_modulus = [](std::complex<R> entry) { return std::abs(entry); };
  const auto peak = std::ranges::max_element(x, {}, by_modulus);
  const R largest = std::abs(*peak);
  const std::complex<R> phase = is_real ? R{1} : std::conj(*peak) / largest;
  double squares = 0;
  for (auto& entry : x) squares += std::norm(entry = entry / largest * phase);
  for (auto& entry : x) entry /= static_cast<R>(std::sqrt(squares));
  // Rounding must not let an entry of the same size overtake the real one.
  if (!is_real) *peak = std::abs(std::ranges::max(x, {}, by_modulus));
}

// LAPACK's scaling can take the entries beside the active block so far that vectors overflow.
template <Scalar T>
bool is_near_overflow(HostView<const T> a) {
  const auto limit = std::ldexp(Real<T>{1}, 5 * std::numeric_limits<Real<T>>::max_exponent / 8);
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      if (std::abs(a(i, j)) > limit) return true;
    }
  }
  return false;
}

template <Scalar T>
class HostNonsymmetric final : public NonsymmetricKernels<T> {
 public:
  explicit HostNonsymmetric(HostQueue& queue) : NonsymmetricKernels<T>(queue), queue_(queue) {}

  Index balance_bytes(Index /*order*/) const override { return 0; }
  Index hessenberg_bytes(Index /*order*/, Index /*width*/) const override { return 0; }

 private:
  using R = Real<T>;
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;
  using Values = NonsymmetricKernels<T>::Values;

  void do_balance(bool scales, In a, Out b, Balancing how, Bytes /*work*/) override {
    queue_.submit([=, order = in_host(how.order), exponents = in_host(how.exponents)] {
      const Index n = a.rows();
      std::vector<R> record(n);
      const auto balance = [&](bool with_scaling) {
        Lapack<T>::copy(Part::all, in_host(a), in_host(b));
        return NonsymmetricLapack<T>::gebal(with_scaling, in_host(b), record.data());
      };
      Range active = balance(scales);
      if (scales && is_near_overflow<T>(in_host(b))) active = balance(false);
      std::iota(order.data(), order.data() + n, 0);
      const auto swap = [&](Index i) {
        std::swap(order(i), order(static_cast<Index>(record[i]) - 1));
      };
      for (Index i = n - 1; i >= active.end; --i) swap(i);
      for (Index i = 0; i < active.begin; ++i) swap(i);
      std::fill_n(exponents.data(), n, 0);
      for (Index i = active.begin; i < active.end; ++i) exponents(order(i)) = std::ilogb(record[i]);
      in_host(how.active)(0) = narrow(active.begin);
      in_host(how.active)(1) = narrow(active.end);
    });
  }

  void do_to_hessenberg(Out a, Range active, Index /*width*/, Out tau, Bytes /*work*/) override {
    queue_.submit([=] { NonsymmetricLapack<T>::gehrd(in_host(a), active, in_host(tau)); });
  }

  void do_triangular_vectors(Side side, Out t, Values /*values*/, Out x) override {
    queue_.submit([=] { NonsymmetricLapack<T>::trevc(side, in_host(t), in_host(x)); });
  }

  void do_unbalance(Side side, Balancing how, In t, In from, Out to) override {
    queue_.submit([side, order = in_host(how.order), exponents = in_host(how.exponents),
                   t = in_host(t), from = in_host(from), to = in_host(to)] {
      const Index n = to.rows();
      std::vector<std::complex<R>> x(n);
      for (Index j = 0; j < n; ++j) {
        const bool is_pair = !ComplexScalar<T> && j + 1 < t.rows() && t(j + 1, j) != T{0};
        for (Index i = 0; i < n; ++i) {
          const int exponent = exponents(order(i));
          x[order(i)] = std::complex(std::real(from(i, j)),
                                     is_pair ? std::real(from(i, j + 1)) : std::imag(from(i, j))) *
                        std::ldexp(R{1}, side == Side::left ? -exponent : exponent);
        }
        if (!t.empty()) normalize_eigenvector(x, !ComplexScalar<T> && !is_pair);
        for (Index i = 0; i < n; ++i) {
          if constexpr (ComplexScalar<T>) {
            to(i, j) = x[i];
          } else {
            to(i, j) = x[i].real();
            if (is_pair) to(i, j + 1) = x[i].imag();
          }
        }
        if (is_pair) ++j;
      }
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_nonsymmetric(HostQueue& queue) { provide<HostNonsymmetric>(queue); }

}  // namespace tephra::host
