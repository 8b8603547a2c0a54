#include "algorithms/qr/rescaling.hpp"

#include <bit>

#include "algorithms/householder/rhs_headroom.hpp"
#include "core/headroom.hpp"
#include "lapack/lapack.hpp"
#include "runtime/write_record.hpp"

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

}  // namespace

template <Scalar T>
Rescaling<T>::Rescaling(ContextPool& pool, Op op, Rhs<T> a, Rhs<T> b)
    : pool_(pool),
      a_(a),
      b_(b),
      equations_(op == Op::none ? a.rows() : a.cols()),
      unknowns_(op == Op::none ? a.cols() : a.rows()) {}

template <Scalar T>
void Rescaling<T>::lay_out(Context& context, Arena& arena) {
  if (a_.device.empty()) return;
  ops_ = &Blas<T>::on(context.panel_queue());
  const Arena::Scope scope(arena);
  norm_work_ =
      arena.device<Real<T>>(std::min(equations_ * std::max(unknowns_, b_.cols()), kNormWork));
}

template <Scalar T>
Index Rescaling<T>::around(const std::function<Index()>& solve) const {
  const Real<T> a_factor = choose_factor(a_);
  if (a_factor == 0) {
    set_solution_to_zero();
    return 0;
  }
  const Rhs<T> given = b_.rows({0, equations_});
  Real<T> b_factor = choose_factor(given);
  if (b_factor == 0) b_factor = 1;

  scale(a_factor, a_);
  scale(b_factor, given);
  const Index info = solve();
  if (info == 0) scale(a_factor / b_factor, b_.rows({0, unknowns_}));
  scale(1 / b_factor, b_.rows({info == 0 ? std::min(unknowns_, equations_) : 0, equations_}));
  return info;
}

// LAPACK's bounds. A step of the square of epsilon raises any number to within them. A large matrix
// shrinks no more than it must, since its light rows may be near underflow.
template <Scalar T>
Real<T> Rescaling<T>::choose_factor(Rhs<T> matrix) const {
  using Limits = std::numeric_limits<Real<T>>;
  constexpr Real<T> kTiny = Limits::min() / Limits::epsilon();
  constexpr Real<T> kStep = Limits::epsilon() * Limits::epsilon();
  const Real<T> largest = ops_ != nullptr ? ops_->norm(Norm::max, matrix.device, norm_work_)
                                          : largest_on_host<T>(pool_.thread_pool(), matrix.host);
  if (largest == 0) return 0;
  if (largest < kTiny) return 1 / kStep;
  return shrink_factor(largest, 1 / kTiny);
}

template <Scalar T>
void Rescaling<T>::scale(Real<T> factor, Rhs<T> matrix) const {
  if (factor == 1) return;
  if (ops_ != nullptr) return scale_matrix(*ops_, factor, matrix.device);
  WriteRecord::note_write(matrix.host.region());
  on_host({"scale", {matrix.host}}, [&] {
    for (Index j = 0; j < matrix.host.cols(); ++j) {
      for (Index i = 0; i < matrix.host.rows(); ++i) matrix.host(i, j) *= factor;
    }
  });
}

template <Scalar T>
void Rescaling<T>::set_solution_to_zero() const {
  if (ops_ != nullptr) return ops_->fill(Part::all, T{0}, T{0}, b_.device);
  Lapack<T>::fill(Part::all, T{0}, T{0}, b_.host);
}

#define TEPHRA_INSTANTIATE(T) template class Rescaling<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
