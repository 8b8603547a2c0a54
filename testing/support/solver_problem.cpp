#include "support/solver_problem.hpp"

#include <limits>
#include <numeric>

#include "core/error.hpp"
#include "lapack/lapack.hpp"
#include "support/check.hpp"
#include "support/scaling.hpp"
#include "support/solution_check.hpp"
#include "support/trapezoid.hpp"

namespace tephra::support {
namespace {

using enum Solver;

constexpr double wrong = std::numeric_limits<double>::infinity();

template <Scalar T>
double scale_of(HostView<const T> a) {
  return Scaling([&](double s) { return one_norm<T>(a, s); }).factor;
}

// Of an overdetermined system, only these columns are made to have an exact solution.
template <class T>
HostView<T> even_columns(HostView<T> a) {
  return {a.data(), a.rows(), ceil_div(a.cols(), 2), 2 * a.ld()};
}

}  // namespace

template <Scalar T>
Matrix<T> generate_for(const SolverCall& how, Recipe recipe, Index rows, Index cols) {
  recipe.positive_definite = how.positive_definite();
  auto a = generate<T>(recipe, rows, cols);
  if (how.is(lauum)) scale<T>(scale_of<T>(a), a);  // the product is then of the recipe's size
  if (!how.is(trtri)) return a;
  std::vector<int> pivots(rows);
  Lapack<T>::getrf(a, {pivots.data(), rows}, 0);
  if ((how.uplo == Uplo::lower) == (how.diag == Diag::unit)) return a;
  return adjoint_of<T>(a);
}

template <Scalar T>
SolverProblem<T>::SolverProblem(const SolverCall& how, HostView<const T> original, Index count)
    : how_(how),
      original_(original),
      a_(Matrix<T>::copy_of(original)),
      pivots_(std::min(a_.rows(), a_.cols())),
      tau_(pivots_.size()) {
  std::iota(pivots_.begin(), pivots_.end(), 1);
  // LAPACK's lauum takes the diagonal to be real, as a Cholesky factor's is.
  for (Index j = 0; how.is(lauum) && j < a_.cols(); ++j) a_(j, j) = std::real(a_(j, j));
  if (how.only_reads_a() || how.is(getri, potri, orgqr)) factor();
  if (how.takes_b()) make_right_hand_sides(count);
  if (how.is(getri)) b_ = Matrix<T>(a_.rows(), count);
  given_pivots_ = pivots_;
  given_tau_ = tau_;
  given_blocks_ = download_blocks();
}

template <Scalar T>
void SolverProblem<T>::factor() {
  const DeviceMatrix<T> factors(a_.rows(), a_.cols());
  Magma<T>::upload(a_, factors);
  Index info = 0;
  if (how_.positive_definite()) {
    info = Magma<T>::potrf(CholeskyForm::gpu, how_.uplo, factors);
  } else if (how_.square()) {
    info = Magma<T>::getrf(how_.pivoting == Pivoting::none ? LuForm::nopiv : LuForm::gpu, factors,
                           pivots_);
  } else {
    dt_ = Magma<T>::allocate_dt(how_.form, a_.rows(), a_.cols());
    Magma<T>::geqrf(how_.form, factors, tau_, dt_);
  }
  Magma<T>::download(factors, a_);
  if (info == 0 || how_.is(getri)) return;
  throw Error(Status::illegal_value, "the matrix is ",
              how_.positive_definite() ? "not positive definite" : "singular", " (info ", info,
              "), so there are no factors for ", how_.name(precision_letter<T>));
}

template <Scalar T>
void SolverProblem<T>::make_right_hand_sides(Index count) {
  const Recipe recipe{.seed = 0x501e};
  const Index m = a_.rows();
  const Index n = a_.cols();
  if (how_.is(ormqr)) {
    b_ = how_.side == Side::left ? generate<T>(recipe, m, count) : generate<T>(recipe, count, m);
    return;
  }
  b_ = Matrix<T>(std::max(m, n), count);
  const auto [sides, unread] = b_.split_rows(how_.op == Op::none ? m : n);
  const T nan = std::numeric_limits<Real<T>>::quiet_NaN();
  Lapack<T>::fill(Part::all, nan, nan, unread);
  const double factor = scale_of<T>(original_);
  generate<T>(recipe, sides);
  scale<T>(1 / factor, sides);

  const Index unknowns = m + n - sides.rows();
  if (unknowns >= sides.rows() || unknowns == 0) return;
  const auto exact = generate<T>(recipe, unknowns, even_columns(sides).cols());
  scale<T>(factor, exact);
  Lapack<T>::gemm(how_.op, Op::none, T{1}, original_, exact, T{}, even_columns(sides));
}

template <Scalar T>
Matrix<T> SolverProblem<T>::download_blocks() const {
  Matrix<T> blocks(dt_.rows(), dt_.cols());
  Magma<T>::download(dt_, blocks);
  return blocks;
}

template <Scalar T>
Index SolverProblem<T>::run(T* a, Index lda, T* b, Index ldb) {
  return call_magma<T>(how_, {a, a_.rows(), a_.cols(), lda}, {b, b_.rows(), b_.cols(), ldb},
                       pivots_, tau_, dt_);
}

template <Scalar T>
std::function<void()> SolverProblem<T>::lapack_call(HostView<T> a, HostView<T> b) const {
  copy<T>(how_.is(geqrs) ? original_ : a_, a);
  copy<T>(b_, b);
  std::vector<T> tau = tau_;
  if (how_.is(geqrs) && !a.empty()) {
    Lapack<T>::geqrf(a, {tau.data(), std::ssize(tau)},
                     Matrix<T>(Lapack<T>::geqrf_work(a.cols()), 1));
  }
  return [how = how_, a, b, pivots = pivots_, tau] { call_lapack<T>(how, a, b, pivots, tau); };
}

template <Scalar T>
bool SolverProblem<T>::kept_its_inputs() const {
  const Index k = std::ssize(tau_);
  return (how_.is(gesv) || pivots_ == given_pivots_) &&
         identical<T>({tau_.data(), k}, {given_tau_.data(), k}) &&
         identical<T>(download_blocks(), given_blocks_);
}

template <Scalar T>
std::vector<double> SolverProblem<T>::check(HostView<const T> a, HostView<const T> b,
                                            Index info) const {
  if (info > 0 && how_.takes_b() && !identical<T>(b, b_)) return {wrong};
  if (how_.is(gesv, posv)) {
    if (info > 0) return {factors_ratio(a, info)};
    return {factors_ratio(a, info), system_ratio<T>(Op::none, original_, b, b_)};
  }
  if (how_.is(getri, potri, trtri)) return check_inverse(a, info);
  if (how_.is(geqrs, gels)) return check_least_squares(a, b, info);
  if (info != 0) return {wrong};
  if (how_.is(getrs, potrs)) return {system_ratio<T>(how_.op, original_, b, b_)};
  if (how_.is(orgqr, ormqr)) return check_reflection(how_.is(orgqr) ? a : b);

  auto lower = Trapezoid<T>{a_, how_.uplo}.dense();
  if (how_.uplo == Uplo::upper) lower = adjoint_of<T>(lower);
  return {gram_ratio<T>(lower, Hermitian<T>{a, how_.uplo}.dense())};
}

template <Scalar T>
double SolverProblem<T>::factors_ratio(HostView<const T> factors, Index info) const {
  if (how_.is(posv)) return stopped_cholesky_ratio<T>(how_.uplo, original_, factors, info);
  return info == first_zero_on_diagonal(factors) ? lu_ratio<T>(original_, factors, pivots_) : wrong;
}

template <Scalar T>
std::vector<double> SolverProblem<T>::check_inverse(HostView<const T> inverse, Index info) const {
  const bool unit = how_.is(trtri) && how_.diag == Diag::unit;
  if (info != (unit ? 0 : first_zero_on_diagonal<T>(a_))) return {wrong};
  if (info > 0) return identical<T>(inverse, a_) ? std::vector<double>() : std::vector{wrong};
  if (how_.is(getri)) return {inverse_ratio<T>(original_, inverse)};
  if (how_.is(potri))
    return {inverse_ratio<T>(original_, Hermitian<T>{inverse, how_.uplo}.dense())};
  const Diagonal diagonal = unit ? Diagonal::ones : Diagonal::stored;
  return {inverse_ratio<T>(Trapezoid<T>{a_, how_.uplo, diagonal}.dense(),
                           Trapezoid<T>{inverse, how_.uplo, diagonal}.dense())};
}

template <Scalar T>
std::vector<double> SolverProblem<T>::check_reflection(HostView<const T> product) const {
  const Reflectors<T> q(a_.cols({0, how_.reflectors.value_or(std::ssize(tau_))}), tau_);
  if (how_.is(orgqr)) {
    const Matrix<T> identity(a_.rows(), a_.cols());
    Lapack<T>::fill(Part::all, T{}, T{1}, identity);
    return {reflection_ratio<T>(Op::none, q, identity, product), orthogonality_ratio<T>(product)};
  }
  if (how_.side == Side::left) return {reflection_ratio<T>(how_.op, q, b_, product)};
  return {reflection_ratio<T>(reversed(how_.op), q, adjoint_of<T>(b_), adjoint_of<T>(product))};
}

template <Scalar T>
std::vector<double> SolverProblem<T>::check_least_squares(HostView<const T> a, HostView<const T> b,
                                                          Index info) const {
  if (b.empty() && info == 0) return {};
  if (how_.is(gels) && one_norm<T>(original_) == 0) {
    return {info == 0 && one_norm<T>(b) == 0 ? 0 : wrong};
  }
  if (info != (how_.is(gels) ? first_zero_on_diagonal(a) : 0)) return {wrong};
  if (info > 0) return {};
  const HostView<const T> sides = b_.top(how_.op == Op::none ? a.rows() : a.cols());
  const auto x = b.top(a.rows() + a.cols() - sides.rows());
  if (x.rows() > sides.rows()) {
    return {system_ratio<T>(how_.op, original_, x, sides),
            least_norm_ratio<T>(how_.op, original_, x, sides)};
  }
  return {system_ratio<T>(how_.op, original_, even_columns(x), even_columns(sides)),
          least_squares_ratio<T>(how_.op, original_, x, sides)};
}

#define TEPHRA_INSTANTIATE(T)                                                  \
  template Matrix<T> generate_for<T>(const SolverCall&, Recipe, Index, Index); \
  template class SolverProblem<T>;
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
