// The whole eigenproblem of members of order up to 48, in shared memory. A group of lanes takes a
// member, and a lane up to three rows: it tridiagonalizes, forms Q in place, and runs implicit QL.
#include "magmablas/batched/members.cuh"
#include "magmablas/eigen/eigen.hpp"
#include "magmablas/eigen/implicit_ql.cuh"

namespace tephra::magmablas {
namespace {

using namespace batched;

// Beyond it, too few members fit a multiprocessor to hide the latency of QL.
constexpr int kMaxSmallOrder = 48;

// Two arrays of rows for QL, one of which holds tau before that; w; and A. An odd leading dimension
// keeps rows and columns alike out of each other's banks.
template <class N>
constexpr int small_entries(int order) {
  return round_up((kIsComplex<N> ? 2 : 4) * order + (order | 1) * order + order, 2);
}

int small_lanes(Index order) {
  return LinePosition::lanes_for(narrow(ceil_div(order, kQlRowsPerLane)));
}

template <class N>
std::size_t warp_bytes(Index order) {
  return kWarpSize / small_lanes(order) * small_entries<N>(narrow(order)) * sizeof(N);
}

template <class N>
class SmallEigen {
 public:
  using R = RealOf<N>;
  using Row = TridiagonalRow<R>;

  TEPHRA_DEVICE SmallEigen(Uplo uplo, int order, int lanes)
      : uplo_(uplo),
        n_(order),
        lanes_(lanes),
        lane_(lane_index() & (lanes - 1)),
        rows_(reinterpret_cast<Row*>(shared_memory<N>() +
                                     threadIdx.x / lanes * small_entries<N>(order))),
        tau_(reinterpret_cast<N*>(rows_ + order)),
        w_(reinterpret_cast<N*>(rows_ + 2 * order)),
        a_(w_ + order) {}

  // Returns the range_factor, or NaN for a member that is not finite and now stands as zero.
  TEPHRA_DEVICE R load(Matrix<N> source) const {
    unsigned word = 0;
    for_own([&](int i) {
#pragma unroll 4
      for (int j = uplo_ == Uplo::lower ? 0 : i; j < (uplo_ == Uplo::lower ? i + 1 : n_); ++j) {
        const N entry = source.data != nullptr ? hermitian_entry(source(i, j), i == j) : N{};
        word = max(word, size_word(entry));
        a(place(i), place(j)) = entry;
        a(place(j), place(i)) = conjugated(entry);
      }
    });
    const R largest = from_high_word<R>(group_max(word, lanes_));
    const R factor =
        isfinite(largest) ? range_factor(largest) : std::numeric_limits<R>::quiet_NaN();
    __syncwarp();
    for_own([&](int i) {
      for (int j = 0; factor != 1 && j < n_; ++j) a(i, j) = factor > 0 ? a(i, j) * factor : N{};
    });
    __syncwarp();
    return factor;
  }

  // Leaves each reflector's vector, with its 1, under the diagonal.
  TEPHRA_DEVICE void tridiagonalize() const {
    for (int j = 0; j + 1 < n_; ++j) {
      const int top = j + 1;
      N v[kQlRowsPerLane] = {};
      for_own(top + 1, [&](int i, int which) { v[which] = a(i, j); });
      const Reflector<N> reflector = group_reflector(a(top, j), v, lanes_);
      __syncwarp();
      for_own(top, [&](int i, int which) {
        a(i, j) = v[which] = i == top ? from_real<N>(1) : v[which];
      });
      if (lane_ == 0) rows_[j].e = reflector.beta;
      if (lane_ == 0) tau_[j] = reflector.tau;
      __syncwarp();

      N w[kQlRowsPerLane] = {};
      N dot{};
      for_own(top, [&](int i, int which) {
#pragma unroll 4
        for (int k = top; k < n_; ++k) w[which] = multiply_add(a(i, k), a(k, j), w[which]);
        w[which] = w[which] * reflector.tau;
        dot = multiply_add(conjugated(w[which]), v[which], dot);
      });
      const N correction =
          from_real<N>(warp_reduce(real_part(reflector.tau * dot), Sum{}, lanes_) / -2);
      for_own(top, [&](int i, int which) {
        w_[i] = w[which] = multiply_add(correction, v[which], w[which]);
      });
      __syncwarp();
      for_own(top, [&](int i, int which) {
        update_line(&a(i, 0), n_ | 1, top, [&](int k, N entry) {
          return multiply_add(-v[which], conjugated(w_[k]),
                              multiply_add(-w[which], conjugated(a(k, j)), entry));
        });
      });
      __syncwarp();
    }
    for_own([&](int i) { rows_[i].d = real_part(a(i, i)); });
    __syncwarp();
  }

  // From the last reflector back, with a lane to a column.
  TEPHRA_DEVICE void form_q() const {
    for (int top = n_ - 1; top >= 0; --top) {
      for_own(top, [&](int i, int) { a(i, top) = a(top, i) = from_real<N>(i == top ? 1 : 0); });
      __syncwarp();
      if (top == 0) return;
      const N* const v = &a(0, top - 1);
      for_own(top, [&](int j, int) {
        N product{};
#pragma unroll 4
        for (int k = top; k < n_; ++k) product = multiply_add(conjugated(v[k]), a(k, j), product);
        product = -(tau_[top - 1] * product);
        update_line(&a(0, j), 1, top,
                    [&](int k, N entry) { return multiply_add(product, v[k], entry); });
      });
      __syncwarp();
    }
  }

  TEPHRA_DEVICE bool iterate(bool vectors) const {
    return ImplicitQl<N>(rows_, rows_ + n_, n_, vectors ? a_ : nullptr, n_ | 1, lanes_)
        .run(found());
  }

  // The whole warp calls it. Either target may have no data.
  TEPHRA_DEVICE void store(R factor, Matrix<R> values, Matrix<N> vectors) const {
    int* const ranks = reinterpret_cast<int*>(rows_);
    for_own([&](int i) {
      ranks[i] = count_before(found(), n_, i);
      if (values.data != nullptr) values(ranks[i]) = found()[i] * (1 / factor);
    });
    __syncwarp();
    if (vectors.data == nullptr) return;
    for_own([&](int i) {
#pragma unroll 4
      for (int j = 0; j < n_; ++j) store_global(&vectors(i, ranks[j]), a(place(i), j));
    });
  }

 private:
  // As LAPACK does, this reduces an upper triangle from its end, which suits those that grow.
  TEPHRA_DEVICE int place(int line) const { return uplo_ == Uplo::lower ? line : n_ - 1 - line; }

  TEPHRA_DEVICE R* found() const { return reinterpret_cast<R*>(w_); }
  TEPHRA_DEVICE N& a(int row, int col) const { return a_[row + col * (n_ | 1)]; }

  template <class Visit>
  TEPHRA_DEVICE void for_own(Visit visit) const {
    for (int i = lane_; i < n_; i += lanes_) visit(i);
  }

  // Deals the lines from `first` on afresh, so that the later rounds end as early as they can.
  template <class Visit>
  TEPHRA_DEVICE void for_own(int first, Visit visit) const {
#pragma unroll
    for (int which = 0; which < kQlRowsPerLane; ++which) {
      const int i = n_ - 1 - lane_ - which * lanes_;
      if (i >= first) visit(i, which);
    }
  }

  // The compiler would not move a load above a store, so this takes four entries at a time.
  template <class Update>
  TEPHRA_DEVICE void update_line(N* line, int stride, int first, Update update) const {
    int k = first;
    for (; k + 4 <= n_; k += 4) {
      N entries[4];
#pragma unroll
      for (int q = 0; q < 4; ++q) entries[q] = update(k + q, line[(k + q) * stride]);
#pragma unroll
      for (int q = 0; q < 4; ++q) line[(k + q) * stride] = entries[q];
    }
#pragma unroll 1
    for (; k < n_; ++k) line[k * stride] = update(k, line[k * stride]);
  }

  Uplo uplo_;
  int n_;
  int lanes_;
  int lane_;
  Row* rows_;
  N* tau_;
  N* w_;
  N* a_;
};

template <class N>
__global__ void __launch_bounds__(kWarpSize)
    small_eigen_kernel(Uplo uplo, bool vectors, Batch<N> batch, Batch<RealOf<N>> values,
                       BatchInt* info, int lanes) {
  const Index group = (Index{blockIdx.x} * blockDim.x + threadIdx.x) / lanes;
  const bool is_present = group < batch.count();
  // The groups past the last keep step with their warp, on a matrix of zeros.
  const Index member = is_present ? group : 0;
  const SmallEigen<N> solver(uplo, batch.rows(), lanes);
  const auto factor = solver.load(is_present ? member_of(batch, member) : Matrix<N>{});
  solver.tridiagonalize();
  if (vectors) solver.form_q();
  const bool has_converged = solver.iterate(vectors);
  solver.store(factor, is_present ? member_of(values, member) : Matrix<RealOf<N>>{},
               is_present && vectors && factor > 0 ? member_of(batch, member) : Matrix<N>{});
  if (is_present && threadIdx.x % lanes == 0) {
    info[member] = factor > 0 ? (has_converged ? 0 : 1) : kNotFinite;
  }
}

}  // namespace

template <Scalar T>
bool fits_small_eigen(const Capabilities& card, Index order) {
  return order <= kMaxSmallOrder &&
         warp_bytes<Number<T>>(order) <= static_cast<std::size_t>(card.shared_bytes);
}

template <Scalar T>
void small_eigen(Stream& stream, Uplo uplo, bool vectors, Batch<T> a, Batch<Real<T>> values,
                 BatchInt* info) {
  using N = Number<T>;
  const int lanes = small_lanes(a.rows());
  launch_batch<small_eigen_kernel<N>>(
      "small eigenproblems", stream,
      {ceil_div(a.count(), kWarpSize / lanes), kWarpSize, warp_bytes<N>(a.rows())}, uplo, vectors,
      to_numbers(a), values, info, lanes);
}

#define TEPHRA_INSTANTIATE(T)                                    \
  template bool fits_small_eigen<T>(const Capabilities&, Index); \
  template void small_eigen(Stream&, Uplo, bool, Batch<T>, Batch<Real<T>>, BatchInt*);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::magmablas
