#include "lapack/nonsymmetric.hpp"

#include <vector>

#include "lapack/calling.hpp"

namespace tephra {
namespace {

// A copy with a spare column, as OpenBLAS 0.3.21's cgemv reads one entry past a row.
template <Scalar T>
class PaddedSquare {
 public:
  explicit PaddedSquare(Index order) : order_(order), entries_(order * (order + 1) + 1) {}
  explicit PaddedSquare(HostView<const T> a) : PaddedSquare(a.cols()) {
    for (Index j = 0; j < order_; ++j) std::copy_n(&a(0, j), order_, &entries_[j * order_]);
  }

  T* data() { return entries_.data(); }
  int ld() const { return std::max(narrow(order_), 1); }
  char job() const { return order_ > 0 ? 'V' : 'N'; }

  void copy_to(HostView<T> a) const {
    for (Index j = 0; j < order_; ++j) std::copy_n(&entries_[j * order_], order_, &a(0, j));
  }

 private:
  Index order_;
  std::vector<T> entries_;
};

// Enough for LAPACK's blocked code. The array is longer than LAPACK is told, for the same cgemv.
constexpr Index blocked_length(Index order) { return 130 * order + 4160; }

template <class R>
void join_parts(const std::vector<R>& parts, HostView<std::complex<R>> values) {
  for (Index i = 0; i < values.rows(); ++i) values(i) = {parts[i], parts[values.rows() + i]};
}

}  // namespace

template <Scalar T>
Range NonsymmetricLapack<T>::gebal(bool scales, HostView<T> a, R* record) {
  lapack_int first = 0;
  lapack_int last = 0;
  const auto turn = take_turn();
  const auto routine = TEPHRA_LAPACKE(T, gebal);
  checked("gebal", routine(LAPACK_COL_MAJOR, scales ? 'B' : 'P', narrow(a.rows()), a.data(),
                           narrow(a.ld()), &first, &last, record));
  if (first == last) record[first - 1] = 1;  // a triangle ends with an exchange in this place
  return {first - 1, last};
}

template <Scalar T>
void NonsymmetricLapack<T>::gehrd(HostView<T> a, Range active, HostView<T> tau) {
  const Index n = a.rows();
  PaddedSquare<T> copy(a);
  std::vector<T> scalars(n);
  std::vector<T> work(blocked_length(n + 1));
  const auto turn = take_turn();
  const auto routine = TEPHRA_LAPACKE(T, gehrd);
  checked("gehrd",
          routine(LAPACK_COL_MAJOR, narrow(n), narrow(active.begin + 1), narrow(active.end),
                  copy.data(), copy.ld(), scalars.data(), work.data(), narrow(blocked_length(n))));
  copy.copy_to(a);
  std::copy_n(&scalars[active.begin], active.size() - 1, &tau(active.begin));
}

template <Scalar T>
void NonsymmetricLapack<T>::trevc(Side side, HostView<const T> t, HostView<T> x) {
  const int n = narrow(t.rows());
  PaddedSquare<T> form(t);
  std::vector<T> work(3 * t.rows() + 1);
  std::vector<R> reals(n);
  lapack_int found = 0;
  const auto turn = take_turn();
  const auto call = [&](auto... real_work) {
    const auto routine = TEPHRA_LAPACKE(T, trevc);
    checked("trevc", routine(LAPACK_COL_MAJOR, side == Side::left ? 'L' : 'R', 'A', nullptr, n,
                             form.data(), form.ld(), x.data(), narrow(x.ld()), x.data(),
                             narrow(x.ld()), n, &found, work.data(), real_work...));
  };
  if constexpr (ComplexScalar<T>) {
    call(reals.data());
  } else {
    call();
  }
}

template <Scalar T>
Index NonsymmetricLapack<T>::geev(HostView<const T> a, Values values, HostView<T> left,
                                  HostView<T> right) {
  const int n = narrow(a.rows());
  const int length = narrow(blocked_length(n));
  PaddedSquare<T> copy(a);
  PaddedSquare<T> vl(left.cols());
  PaddedSquare<T> vr(right.cols());
  std::vector<T> work(blocked_length(n + 1));
  std::vector<R> reals(2 * a.rows());
  const auto turn = take_turn();
  const auto routine = TEPHRA_LAPACKE(T, geev);
  Index info = 0;
  if constexpr (ComplexScalar<T>) {
    info = routine(LAPACK_COL_MAJOR, vl.job(), vr.job(), n, copy.data(), n, values.data(),
                   vl.data(), vl.ld(), vr.data(), vr.ld(), work.data(), length, reals.data());
  } else {
    info = routine(LAPACK_COL_MAJOR, vl.job(), vr.job(), n, copy.data(), n, reals.data(), &reals[n],
                   vl.data(), vl.ld(), vr.data(), vr.ld(), work.data(), length);
    join_parts(reals, values);
  }
  if (checked("geev", info) > 0) return info;
  vl.copy_to(left);
  vr.copy_to(right);
  return 0;
}

template <Scalar T>
Index NonsymmetricLapack<T>::gees(HostView<T> a, Values values, HostView<T> vectors) {
  const int n = narrow(a.rows());
  const int length = narrow(blocked_length(n));
  PaddedSquare<T> copy(a);
  PaddedSquare<T> vs(vectors.cols());
  std::vector<T> work(blocked_length(n + 1));
  std::vector<R> reals(2 * a.rows());
  lapack_int selected = 0;
  const auto turn = take_turn();
  const auto routine = TEPHRA_LAPACKE(T, gees);
  Index info = 0;
  if constexpr (ComplexScalar<T>) {
    info = routine(LAPACK_COL_MAJOR, vs.job(), 'N', nullptr, n, copy.data(), n, &selected,
                   values.data(), vs.data(), vs.ld(), work.data(), length, reals.data(), nullptr);
  } else {
    info = routine(LAPACK_COL_MAJOR, vs.job(), 'N', nullptr, n, copy.data(), n, &selected,
                   reals.data(), &reals[n], vs.data(), vs.ld(), work.data(), length, nullptr);
    join_parts(reals, values);
  }
  if (checked("gees", info) > 0) return info;
  copy.copy_to(a);
  vs.copy_to(vectors);
  return 0;
}

#define TEPHRA_INSTANTIATE(T) template struct NonsymmetricLapack<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
