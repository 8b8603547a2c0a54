// The eigensolver's steps, by LAPACK.
#include "kernels/eigen.hpp"
#include "backend/host/families.hpp"
#include "backend/host/members.hpp"
#include "core/error.hpp"
#include "lapack/eigen.hpp"
#include "lapack/lapack.hpp"

namespace tephra::host {
namespace {

template <class T, class Visit>
void for_each_in_triangle(Uplo uplo, HostView<T> a, Visit visit) {
  for (Index j = 0; j < a.cols(); ++j) {
    const Range rows = uplo == Uplo::lower ? Range{j, a.rows()} : Range{0, j + 1};
    for (Index i = rows.begin; i < rows.end; ++i) visit(a(i, j), i == j);
  }
}

template <class T>
HostView<T> column_of(DeviceView<T> all, Index member) {
  return in_host(all.cols({member, member + 1}));
}

template <Scalar T>
class HostEigen final : public EigenKernels<T> {
 public:
  using R = Real<T>;

  explicit HostEigen(HostQueue& queue) : EigenKernels<T>(queue), queue_(queue) {}

  bool is_small(Index /*order*/) const override { return false; }
  bool prefers_one_stage(Index /*order*/) const override { return true; }
  Index tridiagonalize_bytes(Index /*order*/, Index /*count*/) const override { return 0; }
  Index tridiagonal_solve_bytes(const TridiagonalShape& shape) const override {
    return shape.vectors ? shape.count * shape.order * shape.order * Index{sizeof(R)} : 0;
  }

 private:
  static HostView<R> vectors_of(const TridiagonalShape& shape, Bytes work, Index member) {
    const Index n = shape.order;
    if (!shape.vectors) return {};
    return {reinterpret_cast<R*>(work.data()) + member * n * n, n, n, n};
  }

  void do_solve_small(Uplo /*uplo*/, bool /*vectors*/, Batch<T> /*a*/, Batch<R> /*values*/,
                      BatchInt* /*info*/) override {
    throw Error(Status::not_supported, "no order is small on the host");
  }

  void do_measure(Uplo uplo, Batch<const T> a, DeviceView<R> factors, BatchInt* info) override {
    for_each_member(queue_, a, [=](Index member, HostView<const T> own) {
      R largest = 0;
      bool is_finite = true;
      for_each_in_triangle(uplo, own, [&](T entry, bool is_diagonal) {
        for (const R part : {std::real(entry), is_diagonal ? R{0} : std::imag(entry)}) {
          is_finite = is_finite && std::isfinite(part);
          largest = std::max(largest, std::abs(part));
        }
      });
      info[member] = is_finite ? 0 : kNotFinite;
      in_host(factors)(0, member) = is_finite ? range_factor(largest) : 1;
    });
  }

  void do_scale(Uplo uplo, DeviceView<const R> factors, Batch<T> a) override {
    for_each_member(queue_, a, [=](Index member, HostView<T> own) {
      for_each_in_triangle(uplo, own, [&](T& entry, bool is_diagonal) {
        entry = (is_diagonal ? T{std::real(entry)} : entry) * in_host(factors)(0, member);
      });
    });
  }

  void do_tridiagonalize(Uplo uplo, Batch<T> a, Tridiagonals<R> t, DeviceView<T> tau,
                         Bytes /*work*/) override {
    queue_.submit([=] {
      for (Index member = 0; member < a.count(); ++member) {
        const auto d = column_of(t.d, member);
        const auto e = column_of(t.e, member);
        const auto scales = tau.empty() ? HostView<T>() : column_of(tau, member);
        for (const auto zeroed : {d, e}) Lapack<R>::fill(Part::all, 0, 0, zeroed);
        Lapack<T>::fill(Part::all, T{0}, T{0}, scales);
        if (!a.has_failed(member)) reduce(uplo, in_host(a[member]), d, e, scales);
      }
    });
  }

  static void reduce(Uplo uplo, HostView<T> a, HostView<R> d, HostView<R> e, HostView<T> tau) {
    const Index n = a.rows();
    std::vector<T> scales(n);
    for (Index j = 0; !tau.empty() && uplo == Uplo::upper && j < n; ++j) {
      for (Index i = j + 1; i < n; ++i) a(i, j) = conjugate(a(j, i));
    }
    LapackEigen<T>::hetrd(tau.empty() ? uplo : Uplo::lower, a, d, e, {scales.data(), n});
    if (tau.empty()) return;
    for (Index j = n - 1; j > 0; --j) {
      std::copy_n(&a(j, j - 1), n - j, &a(j, j));
      tau(j) = scales[j - 1];
    }
    std::fill_n(a.data(), n, T{0});
  }

  void do_find_values(const TridiagonalShape& shape, Tridiagonals<R> t, DeviceView<const R> factors,
                      Batch<R> values, BatchInt* info, Bytes work) override {
    for_each_member(queue_, values, [=](Index member, HostView<R> own) {
      const auto d = column_of(t.d, member);
      const Index unconverged =
          LapackEigen<T>::stedc(d, column_of(t.e, member), vectors_of(shape, work, member));
      if (unconverged != 0) info[member] = static_cast<BatchInt>(unconverged);
      const R factor =
          info[member] < 0 ? std::numeric_limits<R>::quiet_NaN() : in_host(factors)(0, member);
      for (Index i = 0; i < shape.order; ++i) own(i) = d(i) / factor;
    });
  }

  void do_find_vectors(const TridiagonalShape& shape, Index first, Batch<T> z,
                       Bytes work) override {
    for_each_member(queue_, z, [=](Index member, HostView<T> own) {
      const auto all = vectors_of(shape, work, member);
      for (Index j = 0; j < own.cols(); ++j)
        std::copy_n(&all(0, first + j), own.rows(), &own(0, j));
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_eigen(HostQueue& queue) { provide<HostEigen>(queue); }

}  // namespace tephra::host
