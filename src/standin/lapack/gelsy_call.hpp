// gelsy, with the members that calls.hpp describes. Tephra does its pivoted QR, which is nearly all
// of its work, and the usual LAPACK's own routines do the rest in the caller's `work`.
#pragma once

#include "standin/lapack/qr_calls.hpp"
#include "standin/lapack/usual_lapack.hpp"

namespace tephra::standin {

template <char Precision>
struct Gelsy {
  static constexpr const char* kStem = "gelsy";
  static constexpr const char* kTephraStem = "geqp3";
  Caller caller;
  In m, n, nrhs;
  void* a;
  In lda;
  void* b;
  In ldb;
  Out jpvt;
  const void* rcond;
  Out found;  // the rank
  Workspace space;
  Out info;

  int bad_argument(char /*precision*/) const {
    if (*m < 0) return 1;
    if (*n < 0) return 2;
    if (*nrhs < 0) return 3;
    if (is_too_short(lda, *m)) return 5;
    if (is_too_short(ldb, std::max(*m, *n))) return 7;
    return space.bad_argument(12, {});
  }
  double least_work() const {
    const auto thin = static_cast<double>(order());
    const double for_pivots = (is_complex(Precision) ? 1 : 3) * static_cast<double>(*n) + 1;
    return thin + std::max({2 * thin, for_pivots, thin + static_cast<double>(*nrhs)});
  }
  Problem problem() const {
    if (space.is_query() || order() == 0 || *nrhs == 0) return {};
    return {{a, *m, *n, *lda}, {b, std::max(*m, *n), *nrhs, *ldb}, {}, Goal::pivoted_qr};
  }
  // LAPACK keeps an A that it would have to scale.
  bool suits_tephra(int /*order*/) const {
    const R size = largest({a, *m, *n, *lda});
    return size == 0 || (size >= kLeast && size <= 1 / kLeast);
  }
  void on_lapack(void* routine) const {
    call_with_all(routine, std::tuple(m, n, nrhs, a, lda, b, ldb, jpvt, rcond, found),
                  space.arguments<Precision, false>(), std::tuple(info));
  }
  magma_int_t on_tephra(void* routine) const {
    const magma_int_t status =
        Geqp3<Precision>{m, n, a, lda, jpvt, space.work, space, info}.on_tephra(routine);
    if (status < 0) return status;
    const Int rank = estimate_rank();
    found.set(rank);
    const R size = largest({b, *m, *nrhs, *ldb});
    const R factor = size > 1 / kLeast ? kEpsilon : (size < kLeast ? 1 / kEpsilon : 1);
    scale_b(*m, factor);
    solve(rank);
    undo_pivots();
    scale_b(std::max(*m, *n), 1 / factor);
    return status;
  }

 private:
  using R = Real<Precision>;
  using Entry = std::array<R, is_complex(Precision) ? 2 : 1>;

  static constexpr R kEpsilon = std::numeric_limits<R>::epsilon();
  static constexpr R kLeast = std::numeric_limits<R>::min() / kEpsilon;  // that needs no scaling

  enum Routine { laic1, scal, tzrzf, ormqr, trsm, ormrz };
  static inline constinit UsualRoutine routines_[] = {
      UsualRoutine({Precision, "laic1"}),
      UsualRoutine({Precision, "scal"}),
      UsualRoutine({Precision, "tzrzf"}),
      UsualRoutine({Precision, is_complex(Precision) ? "unmqr" : "ormqr"}),
      UsualRoutine({Precision, "trsm"}),
      UsualRoutine({Precision, is_complex(Precision) ? "unmrz" : "ormrz"})};

  // An Int that is passed by its address reads the same at either width.
  template <class... Arguments>
  void call(Routine routine, Arguments... arguments) const {
    call_lapack(routines_[routine].binding_for(caller).address, arguments...);
  }

  Int order() const { return std::min(*m, *n); }
  Entry* work(Int from) const { return static_cast<Entry*>(space.work) + from; }
  Entry* in_a(Int i, Int j) const { return static_cast<Entry*>(a) + i + j * *lda; }
  Entry* in_b(Int i, Int j) const { return static_cast<Entry*>(b) + i + j * *ldb; }

  // Of the real and imaginary parts. It is NaN if one of them is.
  static R largest(const Array& array) {
    R result = 0;
    for (Int j = 0; j < array.cols; ++j) {
      for (const R part : column<Precision>(array, j)) {
        if (std::abs(part) > result || std::isnan(part)) result = std::abs(part);
      }
    }
    return result;
  }

  void scale_b(Int rows, R factor) const {
    for (Int j = 0; factor != 1 && j < *nrhs; ++j) {
      for (R& part : column<Precision>({b, rows, *nrhs, *ldb}, j)) part *= factor;
    }
  }

  // The largest leading triangle of R whose estimated condition number is at most 1 / rcond. Each
  // of its extreme singular values is estimated with a vector that grows by an entry at a time.
  Int estimate_rank() const {
    struct Extreme {
      Int job;
      Entry* vector;
      R value;
    };
    const R corner = std::abs(in_a(0, 0)->front());  // it is real
    if (corner == 0) return 0;
    std::array<Extreme, 2> extremes{{{1, work(order()), corner}, {2, work(2 * order()), corner}}};
    for (const Extreme& extreme : extremes) extreme.vector[0] = {1};
    const Int stride = 1;
    for (Int rank = 1; rank < order(); ++rank) {
      for (auto& [job, vector, value] : extremes) {
        const R before = value;
        Entry sine{};
        call(laic1, &job, &rank, vector, &before, in_a(0, rank), in_a(rank, rank), &value, &sine,
             vector + rank);
        call(scal, &rank, &sine, vector, &stride);
      }
      if (!(extremes[0].value * real_at<Precision>(rcond) <= extremes[1].value)) return rank;
    }
    return order();
  }

  // B <- Z' inv(T) Q' B, where the first `rank` rows of R are T Z for a triangle T.
  void solve(Int rank) const {
    const Option adjoint = is_complex(Precision) ? "C" : "T";
    const Int reflectors = order();
    const Int excess = *n - rank;
    const Int room = *space.lwork - 2 * reflectors;
    Entry* const tau_of_z = work(reflectors);
    Entry* const rest = work(2 * reflectors);
    const Entry one{1};
    constexpr std::size_t kOne = kOptionLength;
    Int ignored = 0;
    if (excess > 0) call(tzrzf, &rank, n, a, lda, tau_of_z, rest, &room, &ignored);
    call(ormqr, "L", adjoint, m, nrhs, &reflectors, a, lda, work(0), b, ldb, rest, &room, &ignored,
         kOne, kOne);
    call(trsm, "L", "U", "N", "N", &rank, nrhs, &one, a, lda, b, ldb, kOne, kOne, kOne, kOne);
    if (excess == 0) return;
    for (Int j = 0; j < *nrhs; ++j) std::fill_n(in_b(rank, j), excess, Entry{});
    call(ormrz, "L", adjoint, n, nrhs, &rank, &excess, a, lda, tau_of_z, b, ldb, rest, &room,
         &ignored, kOne, kOne);
  }

  void undo_pivots() const {
    for (Int j = 0; j < *nrhs; ++j) {
      std::copy_n(in_b(0, j), *n, work(0));
      for (Int i = 0; i < *n; ++i) *in_b(jpvt[i] - 1, j) = *work(i);
    }
  }
};

}  // namespace tephra::standin
