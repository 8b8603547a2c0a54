#include "probes.hpp"

#include <magma_v2.h>

#include <numeric>

#include "core/error.hpp"
#include "support/c_interface.hpp"
#include "vectors.hpp"

namespace tephra::bench {
namespace {

template <Scalar T>
class Probe {
 public:
  Probe(const Problem<T>& problem, const Outputs<T>& outputs)
      : problem_(problem),
        outputs_(outputs),
        machine_(problem.machine()),
        task_(problem.task()),
        uplo_(task_.timed.back().triangle()),
        a_(problem.input()),
        x_(random_vector<T>(task_.n)) {}

  double ratio() const {
    static const std::map<std::string, double (Probe::*)() const> probes{
        {"gemm", &Probe::product},
        {"getrf_gpu", &Probe::lu},
        {"potrf_gpu", &Probe::cholesky},
        {"geqrf2_gpu", &Probe::qr},
        {"gesv_gpu", &Probe::system},
        {"getrs_gpu", &Probe::system},
        {"potrs_gpu", &Probe::system},
        {"gels_gpu", &Probe::least_squares},
        {"getri_gpu", &Probe::inverse},
        {"potri_gpu", &Probe::inverse},
        {"orgqr_gpu", &Probe::explicit_q},
        {"ormqr_gpu", &Probe::product_with_q},
        {"syevd_gpu", &Probe::eigenproblem},
        {"syevdx_gpu", &Probe::eigenproblem},
        {"sygvdx_gpu", &Probe::eigenproblem},
        {"gesvd_gpu", &Probe::svd},
        {"geqp3_gpu", &Probe::pivoted_qr},
        {"geev_gpu", &Probe::nonsymmetric},
        {"sytrf_gpu", &Probe::ldl},
        {"posv_gpu", &Probe::system},
        {"dsgesv_gpu", &Probe::system},
        {"dsgesv_iteref_gpu", &Probe::system},
        {"dhgesv_iteref_gpu", &Probe::system},
        {"dsposv_gpu", &Probe::system}};
    return (this->*probes.at(task_.timed.back().entry->name))();
  }

 private:
  using Vector = std::vector<T>;
  using In = DeviceView<const T>;
  using Number = catalogue::Number;

  double product() const {
    return scaled_distance(times(problem_.work("C"), x_),
                           times(a_, times(problem_.input("B"), x_)));
  }

  // The factorizations divide by |A x|. Dividing by |A| |x| would be sqrt(n) times laxer, and would
  // pass a zero result in single precision.
  double lu() const {
    const std::vector<int> pivots = problem_.array("ipiv").integers();
    const Vector ux = r_times(Op::none, problem_.work(), x_);
    Vector y = machine_.multiply_triangle(Uplo::lower, Op::none, Diag::unit, problem_.work(), ux);
    if (task_.m > task_.n) {
      const Vector below = times(problem_.work().rows_from(task_.n), ux);
      y.insert(y.end(), below.begin(), below.end());
    }
    for (Index row = task_.n - 1; row >= 0; --row) {
      const Index pivot = pivots.at(row);
      if (pivot <= row || pivot > task_.m) {
        throw Error(Status::unknown, "pivot ", row + 1, " is out of range: ", pivot);
      }
      std::swap(y[row], y[pivot - 1]);
    }
    // The error grows with the columns alone.
    return scaled_distance(y, times(a_, x_)) * static_cast<double>(task_.m) /
           static_cast<double>(task_.n);
  }

  double cholesky() const {
    const Op first = uplo_ == Uplo::lower ? Op::adjoint : Op::none;
    Vector y = x_;
    for (const Op op : {first, first == Op::none ? Op::adjoint : Op::none}) {
      y = machine_.multiply_triangle(uplo_, op, Diag::non_unit, problem_.work(), y);
    }
    return scaled_distance(y, times(a_, x_));
  }

  // By a solve, since LAPACK's form of L is no triangle to multiply by.
  double ldl() const {
    Vector x = times(a_, x_);
    if constexpr (std::is_same_v<T, double>) {
      const magma_int_t n = support::narrow(task_.n);
      const Buffer memory = machine_.allocate(n);
      const DeviceView<T> solution(static_cast<T*>(memory.get()), n);
      machine_.copy(HostView<T>(x.data(), n), solution);
      machine_.synchronize();
      magma_int_t info = 0;
      magma_dsytrs_gpu(MagmaLower, n, 1, problem_.work().data(), n,
                       problem_.array("ipiv").template as<magma_int_t>().data(), solution.data(), n,
                       &info, nullptr);
      support::require_success("sytrs", info);
      support::require_success("magma_queue_sync", magma_queue_sync(nullptr));
      machine_.copy(solution, HostView<T>(x.data(), n));
    }
    return scaled_error(difference(times(a_, x), times(a_, x_)), norm_of_a() * length(x_));
  }

  double qr() const { return qr_of(x_); }

  // Each pivot is the longest column, as far as the downdated norms tell.
  double pivoted_qr() const {
    const Vector r = diagonal(problem_.work());
    const auto rises = [](T first, T next) { return std::abs(next) > 1.000001 * std::abs(first); };
    if (std::ranges::adjacent_find(r, rises) != r.end())
      throw Error(Status::unknown, "the diagonal of R does not fall");
    Vector px(task_.n);
    for (Index j = 0; const int column : problem_.array("jpvt").integers())
      px.at(column - 1) = x_[j++];
    return qr_of(px);
  }

  // Compares Q R x with A px.
  double qr_of(const Vector& px) const {
    Vector rx = r_times(Op::none, problem_.work(), x_);
    // Where a diagonal block was moved out, the matrix holds the identity in its place.
    const In blocks = outputs_.inverted_blocks;
    const Index nb = blocks.rows();
    for (Index first = 0; first < blocks.cols(); first += nb) {
      const Vector piece(x_.begin() + first, x_.begin() + first + nb);
      const Vector product = machine_.solve_upper(blocks.cols({first, first + nb}), piece);
      for (Index i = 0; i < nb; ++i) rx[first + i] += product[i] - piece[i];
    }
    rx.resize(task_.m);

    const Vector tau = entries<T>("tau");
    const Vector qrx = machine_.apply_q(Op::none, problem_.work(), tau, rx);
    return support::worst(
        scaled_distance(qrx, times(a_, px)),
        scaled_distance(machine_.apply_q(Op::adjoint, problem_.work(), tau, qrx), rx));
  }

  double system() const {
    const auto [b, x] = combined_columns("B");
    return scaled_error(difference(times(a_, x), b), norm_of_a() * length(x));
  }

  double least_squares() const {
    const auto [b, x] = combined_columns("B");
    return scaled_error(machine_.multiply(Op::adjoint, a_, difference(times(a_, x), b)),
                        norm_of_a() * length(b));
  }

  // A stable inversion keeps either A X - I or X A - I small, and which one depends on its method.
  double inverse() const {
    const Vector xv = inverse_times(x_);
    const double scale = norm_of_a() * length(xv);
    return std::min(scaled_error(difference(times(a_, xv), x_), scale),
                    scaled_error(difference(inverse_times(times(a_, x_)), x_), scale));
  }

  // R is nonsingular, so Q R = A determines Q, and R' X = A' C determines X = Q' C.
  double explicit_q() const {
    return scaled_distance(times(problem_.work(), r_times(Op::none, problem_.start(), x_)),
                           times(a_, x_));
  }

  double product_with_q() const {
    const auto [c, x] = combined_columns("C");
    return scaled_distance(r_times(Op::adjoint, problem_.work(), x),
                           machine_.multiply(Op::adjoint, a_, c));
  }

  double eigenproblem() const {
    const Call& call = task_.timed.back();
    const Index count = call.wanted().size();
    const Real<T>* const w = problem_.array("w").template as<Real<T>>().data();
    if (!std::is_sorted(w, w + count)) throw Error(Status::unknown, "the values do not ascend");
    if (call.takes("mout") && problem_.array("mout").integers().front() != count) {
      throw Error(Status::unknown, "the number of eigenvalues is not ", count);
    }
    return call.jobz == 'V' ? eigenvectors({w, w + count}) : eigenvalues({w, w + count});
  }

  // A Z = B Z W and Z' B Z = I, where B is the identity unless the problem has one.
  double eigenvectors(const std::vector<double>& w) const {
    const In z = problem_.work().cols({0, std::ssize(w)});
    const auto b_times = [&](const Vector& y) {
      return problem_.has("B") ? times(problem_.input("B"), y) : y;
    };
    const Vector x = random_vector<T>(z.cols());
    Vector wx = x;
    for (std::size_t i = 0; i < w.size(); ++i) wx[i] *= static_cast<Real<T>>(w[i]);
    const Vector zx = times(z, x);
    Vector loss = difference(machine_.multiply(Op::adjoint, z, b_times(zx)), x);
    loss.resize(task_.n);  // so that it is divided by the order
    return support::worst(
        scaled_error(difference(times(a_, zx), b_times(times(z, wx))), norm_of_a() * length(zx)),
        scaled_error(loss, length(x)));
  }

  // Their sum is A's trace, and their length its Frobenius norm.
  double eigenvalues(const std::vector<double>& w) const {
    const double norm = machine_.frobenius_norm(a_);
    return relative(support::worst(std::abs(std::accumulate(w.begin(), w.end(), -trace(a_))),
                                   std::abs(length(w) - norm)),
                    norm);
  }

  // A = U S V', with orthonormal U and V.
  double svd() const {
    const std::vector<Real<T>> s = entries<Real<T>>("s");
    if (!std::is_sorted(s.rbegin(), s.rend()) || s.back() < 0)
      throw Error(Status::unknown, "the values do not descend to zero");
    if (task_.timed.back().jobu == 'N') return singular_values(s);
    const In u = problem_.work("U"), vt = problem_.work("VT");
    Vector y = times(vt, x_);
    for (Index i = 0; i < task_.n; ++i) y[i] *= s[i];
    const auto loss = [&](In q) {
      return scaled_distance(machine_.multiply(Op::adjoint, q, times(q, x_)), x_);
    };
    return support::worst(scaled_distance(times(u, y), times(a_, x_)),
                          support::worst(loss(u), loss(vt)));
  }

  // Their length is A's Frobenius norm, and that of their squares is the norm of A'A.
  double singular_values(std::vector<Real<T>> s) const {
    const double norm = machine_.frobenius_norm(a_);
    const double first = relative(std::abs(length(s) - norm), norm);
    machine_.multiply(Op::adjoint, a_, a_, problem_.work());
    for (Real<T>& value : s) value *= value;
    const double of_square = machine_.frobenius_norm(problem_.work());
    return support::worst(first, relative(std::abs(length(s) - of_square), of_square));
  }

  // The values and their squares sum to the traces of A and of its square. A V = V W, where a real
  // matrix has a block of order 2 in W for each pair, and each vector has length 1.
  double nonsymmetric() const {
    const Vector w = entries<T>("w");
    const Vector wi = problem_.has("wi") ? entries<T>("wi") : Vector(task_.n);
    machine_.multiply(Op::none, a_, a_, problem_.work());
    Number sum = -trace(a_), squares = -trace(problem_.work());
    Vector wx(task_.n);
    double vectors = 0;
    for (Index j = 0; j < task_.n; ++j) {
      const double imaginary = std::real(wi[j]);
      const Number value = Number(w[j]) + Number(0, imaginary);
      sum += value;
      squares += value * value;
      wx[j] = w[j] * x_[j] + wi[j] * x_.at(j + (imaginary > 0 ? 1 : 0) - (imaginary < 0 ? 1 : 0));
      if (imaginary >= 0) ++vectors;
    }
    const double norm = machine_.frobenius_norm(a_);
    const double values = relative(support::worst(std::abs(sum), std::abs(squares) / norm), norm);
    if (task_.timed.back().jobvr == 'N') return values;
    const In v = problem_.work("VR");
    const Vector vx = times(v, x_);
    const double lengths = std::abs(std::pow(machine_.frobenius_norm(v), 2) - vectors);
    return support::worst(
        support::worst(values, relative(lengths, vectors)),
        scaled_error(difference(times(a_, vx), times(v, wx)), norm_of_a() * length(vx)));
  }

  double relative(double error, double scale) const {
    return error / (static_cast<double>(task_.n) * support::epsilon<T> * scale);
  }

  template <class U>
  std::vector<U> entries(const char* name) const {
    const Array copy = problem_.download(problem_.array(name));
    return {copy.as<U>().data(), copy.as<U>().data() + task_.n};
  }

  Vector diagonal(In a) const {
    Vector result(task_.n);
    machine_.copy(In(a.data(), 1, task_.n, a.ld() + 1), HostView<T>(result.data(), 1, task_.n, 1));
    return result;
  }

  Number trace(In a) const {
    const Vector terms = diagonal(a);
    return std::accumulate(terms.begin(), terms.end(), Number(), std::plus<Number>());
  }

  Vector times(In a, const Vector& x) const { return machine_.multiply(Op::none, a, x); }

  Vector r_times(Op op, In factors, const Vector& x) const {
    return machine_.multiply_triangle(Uplo::upper, op, Diag::non_unit, factors.top(task_.n), x);
  }

  Vector inverse_times(const Vector& x) const {
    const In result = problem_.work();
    if (task_.input != Input::definite) return times(result, x);
    // potri leaves one triangle. Its mirror image comes with a unit diagonal, which is taken off.
    const Vector own = machine_.multiply_triangle(uplo_, Op::none, Diag::non_unit, result, x);
    const Vector mirrored = machine_.multiply_triangle(uplo_, Op::adjoint, Diag::unit, result, x);
    return difference(own, difference(x, mirrored));
  }

  // One random combination of an operand's columns, before and after the call.
  std::pair<Vector, Vector> combined_columns(const char* name) const {
    const Vector v = random_vector<T>(task_.columns);
    return {times(problem_.input(name), v),
            times(problem_.work(problem_.has("X") ? "X" : name).top(task_.n), v)};
  }

  // The root mean square of its singular values, estimated.
  double norm_of_a() const { return length(times(a_, x_)) / length(x_); }

  const Problem<T>& problem_;
  const Outputs<T>& outputs_;
  Machine<T>& machine_;
  const Case& task_;
  Uplo uplo_;
  In a_;
  Vector x_;
};

}  // namespace

template <Scalar T>
double probe(const Problem<T>& problem, const Outputs<T>& outputs) {
  return Probe<T>(problem, outputs).ratio();
}

#define INSTANTIATE(T) template double probe(const Problem<T>&, const Outputs<T>&);
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::bench
