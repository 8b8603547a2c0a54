// Positive definite systems and inverses, by Cholesky.
#include "algorithms/cholesky/cholesky.hpp"
#include "algorithms/cholesky/substitution.hpp"
#include "algorithms/triangular/inverse.hpp"
#include "lapack/lapack.hpp"
#include "schedule/host_solve.hpp"

namespace tephra {
namespace {

constexpr auto kNoWorkspace = [](Arena& /*arena*/, Index /*columns*/) {};

template <Scalar T>
void solve_cholesky(Context& context, Uplo uplo, DeviceView<const T> factor, DeviceView<T> b) {
  substitute_cholesky(Blas<T>::on(context.panel_queue()), uplo, factor, b);
}

}  // namespace

template <Scalar T>
Index posv(const Job<T>& a, Rhs<T> b) {
  const Operand<T>& matrix = a.operand();
  const Uplo uplo = uplo_of(matrix.layout.form);
  const auto solve_on_cpu = [&](HostView<T> x) {
    substitute_cholesky(Lapack<T>(), uplo, matrix.host, x);
  };
  if (a.stays_on_cpu()) {
    const Index info = Lapack<T>::potrf(uplo, matrix.host);
    if (info == 0 && b.cols() > 0) solve_on_cpu(b.host);
    return info;
  }
  return a.run([&](DeviceGroup& group) {
    const auto factorization = make_cholesky<T>(group, a.plan());
    StagedRhs<T> rhs(group, matrix.layout, b);
    group.claim_workspace([&](Arenas& arenas) {
      rhs.lay_out(arenas[0], kNoWorkspace);
      factorization->lay_out(arenas);
    });
    const Factored<T> cholesky = factorization->run(matrix);
    if (cholesky.info != 0 || b.cols() == 0) return cholesky.info;
    return rhs.solve(
        cholesky.factors,
        [&](DeviceView<T> x) { solve_cholesky(group[0], uplo, cholesky.factors, x); },
        solve_on_cpu);
  });
}

template <Scalar T>
void potrs(const Resources& resources, Uplo uplo, DeviceView<const T> factor, DeviceView<T> b) {
  resources.run([&](DeviceGroup& group) { solve_cholesky(group[0], uplo, factor, b); });
}

template <Scalar T>
void potrs(const Job<T>& factor, HostView<T> b) {
  const Uplo uplo = uplo_of(factor.operand().layout.form);
  solve_from_host(
      factor, b, kNoWorkspace,
      [&](Context& context, DeviceView<const T> copy, DeviceView<T> x) {
        solve_cholesky(context, uplo, copy, x);
      },
      [&](HostView<T> x) { substitute_cholesky(Lapack<T>(), uplo, factor.operand().host, x); });
}

template <Scalar T>
Index potri(const Resources& resources, Uplo uplo, DeviceView<T> a) {
  return with_triangular_inverse(resources, uplo, a, [&](auto& inverse, Blas<T>& ops) {
    const Index info = inverse.invert(ops, Diag::non_unit, a);
    if (info == 0) inverse.square(ops, a);
    return info;
  });
}

#define TEPHRA_INSTANTIATE(T)                                                      \
  template Index posv(const Job<T>&, Rhs<T>);                                      \
  template void potrs(const Resources&, Uplo, DeviceView<const T>, DeviceView<T>); \
  template void potrs(const Job<T>&, HostView<T>);                                 \
  template Index potri(const Resources&, Uplo, DeviceView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra
