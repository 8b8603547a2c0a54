#include "support/solution_check.hpp"

#include <cmath>
#include <numeric>
#include <vector>

#include "lapack/bindings.hpp"
#include "lapack/lapack.hpp"
#include "support/magnitude.hpp"
#include "support/residual.hpp"
#include "support/scaling.hpp"

namespace tephra::support {
namespace {

template <Scalar T>
double one_norm_of(Op op, HostView<const T> a, double scale = 1) {
  if (op == Op::none) return one_norm<T>(a, scale);
  std::vector<double> sums(a.rows());
  parallel_for(a.rows(), a.cols(), [&](Range rows) {
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = rows.begin; i < rows.end; ++i) sums[i] += magnitude(a(i, j), scale);
    }
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0, worst);
}

template <Scalar T>
double column_norm(HostView<const T> a, Index j) {
  return one_norm<T>(a.cols({j, j + 1}));
}

template <Scalar T>
void subtract(HostView<const T> x, HostView<T> from) {
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) from(i, j) -= x(i, j);
  }
}

// A system whose x and b are scaled alike, so that neither A x nor the residual leaves the range.
template <Scalar T>
struct ScaledSystem {
  ScaledSystem(Op op, HostView<const T> a, HostView<const T> solution, HostView<const T> rhs)
      : scaling([&](double s) { return one_norm_of(op, a, s); }),
        x(Matrix<T>::copy_of(solution)),
        b(Matrix<T>::copy_of(rhs)) {
    const double size = one_norm<T>(x);
    const int exponent = std::isnormal(size) ? std::ilogb(scaling.factor) - std::ilogb(size) : 0;
    // In two steps, because the whole factor can lie beyond the range of T.
    for (const int step : {exponent / 2, exponent - exponent / 2}) {
      scale<T>(std::ldexp(1.0, step), x);
      scale<T>(std::ldexp(1.0, step), b);
    }
    residual = Matrix<T>::copy_of(b);
    Lapack<T>::gemm(op, Op::none, T{-1}, a, x, T{1}, residual);
  }

  // |op(A)| |x|
  double product_size(Index j) const {
    return scaling.norm * (column_norm<T>(x, j) / scaling.factor);
  }

  Scaling scaling;
  Matrix<T> x;
  Matrix<T> b;
  Matrix<T> residual;
};

template <Scalar T>
Index larger_dimension(HostView<const T> a) {
  return std::max(a.rows(), a.cols());
}

// |C - op(left) right|, where an empty C stands for the identity.
template <Scalar T>
double product_error(HostView<const T> c, Op op, HostView<const T> left, HostView<const T> right) {
  const Index n = right.cols();
  const auto identity = [](Index i, Index j) { return i == j ? T{1} : T{}; };
  const auto columns = [&](Columns chosen) {
    auto e = c.empty() ? gather<T>(identity, n, chosen, 1) : gather<T>(c, n, chosen, 1);
    Lapack<T>::gemm(op, Op::none, T{-1}, left, gather<T>(right, right.rows(), chosen, 1), T{1}, e);
    return e;
  };
  const auto add_adjoint_product = [&](HostView<T> y, HostView<T> product) {
    const Matrix<T> inner(right.rows(), y.cols());
    Lapack<T>::gemm(reversed(op), Op::none, T{1}, left, y, T{}, inner);
    Lapack<T>::gemm(Op::adjoint, Op::none, T{-1}, right, inner, T{1}, product);
    if (c.empty()) {
      Lapack<T>::gemm(Op::none, Op::none, T{1}, y, Matrix<T>::identity(y.cols()), T{1}, product);
    } else {
      Lapack<T>::gemm(Op::adjoint, Op::none, T{1}, c, y, T{1}, product);
    }
  };
  return residual_norm<T>({n, n, columns, add_adjoint_product});
}

}  // namespace

template <Scalar T>
double system_ratio(Op op, HostView<const T> a, HostView<const T> x, HostView<const T> b) {
  if (a.empty()) return 0;
  const ScaledSystem<T> system(op, a, x, b);
  double result = 0;
  for (Index j = 0; j < b.cols(); ++j) {
    const double residual = column_norm<T>(system.residual, j);
    result = worst(result, ratio<T>(residual, larger_dimension(a), system.product_size(j)));
  }
  return result;
}

template <Scalar T>
double least_squares_ratio(Op op, HostView<const T> a, HostView<const T> x, HostView<const T> b) {
  if (a.empty()) return 0;
  const ScaledSystem<T> system(op, a, x, b);
  const double factor = system.scaling.factor;
  // The residual is at most about 1 / factor, and A's entries the square of that.
  scale<T>(factor, system.residual);
  scale<T>(factor, system.residual);
  const Matrix<T> projection(x.rows(), x.cols());
  Lapack<T>::gemm(reversed(op), Op::none, T{1}, a, system.residual, T{}, projection);
  double result = 0;
  for (Index j = 0; j < b.cols(); ++j) {
    const double size = factor * (column_norm<T>(system.b, j) + system.product_size(j));
    result = worst(result, ratio<T>(column_norm<T>(projection, j), larger_dimension(a),
                                    system.scaling.norm * size));
  }
  return result;
}

template <Scalar T>
double least_norm_ratio(Op op, HostView<const T> a, HostView<const T> x, HostView<const T> b) {
  if (a.empty() || b.empty()) return 0;
  const auto factors = Matrix<T>::copy_of(a);
  const Matrix<T> reference(x.rows(), x.cols());
  copy<T>(b, reference.top(b.rows()));
  const Matrix<T> work(65 * (std::max(b.rows(), b.cols()) + 64), 1);
  const auto gels = TEPHRA_LAPACKE(T, gels);
  const char adjoint = ComplexScalar<T> ? 'C' : 'T';
  gels(LAPACK_COL_MAJOR, op == Op::none ? 'N' : adjoint, narrow(a.rows()), narrow(a.cols()),
       narrow(b.cols()), factors.data(), narrow(factors.ld()), reference.data(),
       narrow(reference.ld()), work.data(), narrow(work.rows()));

  Real<T> inverse_condition = 0;
  const auto trcon = by_scalar<T>(LAPACKE_strcon, LAPACKE_dtrcon, LAPACKE_ctrcon, LAPACKE_ztrcon);
  trcon(LAPACK_COL_MAJOR, '1', a.rows() >= a.cols() ? 'U' : 'L', 'N', narrow(b.rows()),
        factors.data(), narrow(factors.ld()), &inverse_condition);

  const auto difference = Matrix<T>::copy_of(x);
  subtract<T>(reference, difference);
  double result = 0;
  for (Index j = 0; j < b.cols(); ++j) {
    result = worst(result, ratio<T>(column_norm<T>(difference, j), larger_dimension(a),
                                    column_norm<T>(reference, j)));
  }
  return result * inverse_condition;
}

template <Scalar T>
double inverse_ratio(HostView<const T> a, HostView<const T> inverse) {
  return ratio<T>(product_error<T>({}, Op::none, inverse, a), a.rows(),
                  one_norm<T>(a) * one_norm<T>(inverse));
}

template <Scalar T>
double gram_ratio(HostView<const T> a, HostView<const T> product) {
  return ratio<T>(product_error<T>(product, Op::adjoint, a, a), a.rows(),
                  one_norm_of(Op::adjoint, a) * one_norm<T>(a));
}

template <Scalar T>
double orthogonality_ratio(HostView<const T> q) {
  return ratio<T>(product_error<T>({}, Op::adjoint, q, q), q.rows(), 1);
}

template <Scalar T>
double reflection_ratio(Op op, const Reflectors<T>& q, HostView<const T> c,
                        HostView<const T> product) {
  if (c.empty()) return 0;
  const auto columns = [&](Columns chosen) {
    auto e = gather<T>(c, c.rows(), chosen, 1);
    q.apply(op, e);
    subtract<T>(gather<T>(product, c.rows(), chosen, 1), e);
    return e;
  };
  const auto add_adjoint_product = [&](HostView<T> y, HostView<T> sum) {
    Lapack<T>::gemm(Op::adjoint, Op::none, T{-1}, product, y, T{1}, sum);
    q.apply(reversed(op), y);
    Lapack<T>::gemm(Op::adjoint, Op::none, T{1}, c, y, T{1}, sum);
  };
  return ratio<T>(residual_norm<T>({c.rows(), c.cols(), columns, add_adjoint_product}), c.rows(),
                  one_norm<T>(c));
}

#define TEPHRA_INSTANTIATE(T)                                                                   \
  template double system_ratio<T>(Op, HostView<const T>, HostView<const T>, HostView<const T>); \
  template double least_squares_ratio<T>(Op, HostView<const T>, HostView<const T>,              \
                                         HostView<const T>);                                    \
  template double least_norm_ratio<T>(Op, HostView<const T>, HostView<const T>,                 \
                                      HostView<const T>);                                       \
  template double inverse_ratio<T>(HostView<const T>, HostView<const T>);                       \
  template double gram_ratio<T>(HostView<const T>, HostView<const T>);                          \
  template double orthogonality_ratio<T>(HostView<const T>);                                    \
  template double reflection_ratio<T>(Op, const Reflectors<T>&, HostView<const T>,              \
                                      HostView<const T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
