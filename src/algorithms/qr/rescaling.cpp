#include "algorithms/qr/rescaling.hpp"

#include <bit>

#include "algorithms/householder/rhs_headroom.hpp"
#include "core/headroom.hpp"
#include "kernels/blas.hpp"
#include "runtime/interrupted.hpp"

namespace tephra {
namespace {

// Of the real and imaginary parts. Their bits are compared, so that a NaN is the largest.
template <Scalar T>
Real<T> largest_on_host(ThreadPool& threads, HostView<const T> a) {
  using Bits = std::conditional_t<sizeof(Real<T>) == 4, std::uint32_t, std::uint64_t>;
  const Range all{0, a.cols()};
  const Index width = ceil_div(Index{1} << 15, a.rows());
  std::vector<Bits> largest(ceil_div(all.end, width));
  threads.run(std::ssize(largest), [&](Index task) {
    Bits found = 0;
    const Range cols = all.piece(task * width, width);
    for (Index j = cols.begin; j < cols.end; ++j) {
      for (const T x : std::span(&a(0, j), a.rows())) {
        found = std::max({found, std::bit_cast<Bits>(std::abs(std::real(x))),
                          std::bit_cast<Bits>(std::abs(std::imag(x)))});
      }
    }
    largest[task] = found;
  });
  return std::bit_cast<Real<T>>(std::ranges::max(largest));
}

template <Scalar T>
Real<T> largest_on_device(const Resources& resources, DeviceView<const T> a) {
  Real<T> largest = 0;
  resources.run([&](DeviceGroup& group) {
    DeviceView<Real<T>> work;
    group.claim_workspace([&](Arenas& arenas) {
      work = arenas[0].device<Real<T>>(std::min(a.rows() * a.cols(), kNormWork));
    });
    largest = Blas<T>::on(group[0].panel_queue()).norm(Norm::max, a, work);
  });
  return largest;
}

}  // namespace

// LAPACK's bounds. A step of the square of epsilon raises any number to within them. A large matrix
// shrinks no more than it must, since its light rows may be near underflow.
template <Scalar T>
Real<T> Rescaling<T>::choose(const Resources& resources, Rhs<T> a) {
  using Limits = std::numeric_limits<Real<T>>;
  constexpr Real<T> kTiny = Limits::min() / Limits::epsilon();
  constexpr Real<T> kStep = Limits::epsilon() * Limits::epsilon();
  const Real<T> largest = a.host.empty()
                              ? largest_on_device<T>(resources, a.device)
                              : largest_on_host<T>(resources.pool().thread_pool(), a.host);
  if (largest == 0) return 0;
  if (largest < kTiny) return 1 / kStep;
  return shrink_factor(largest, 1 / kTiny);
}

template <Scalar T>
void Rescaling<T>::scale(const Resources& resources, Real<T> factor, Rhs<T> a) {
  if (factor == 1) return;
  for (Index j = 0; j < a.host.cols(); ++j) {
    for (Index i = 0; i < a.host.rows(); ++i) a.host(i, j) *= factor;
  }
  if (a.device.empty()) return;
  try {
    resources.run([&](DeviceGroup& group) {
      scale_matrix(Blas<T>::on(group[0].panel_queue()), factor, a.device);
    });
  } catch (const std::exception& failure) {
    interrupt_if_shortage(failure);  // an earlier scaling may stand
    throw;
  }
}

#define TEPHRA_INSTANTIATE(T) template struct Rescaling<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
