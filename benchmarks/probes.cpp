#include "probes.hpp"

#include <numeric>

#include "core/error.hpp"
#include "support/generate.hpp"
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
        {"gemm", &Probe::product},           {"getrf_gpu", &Probe::lu},
        {"potrf_gpu", &Probe::cholesky},     {"geqrf2_gpu", &Probe::qr},
        {"gesv_gpu", &Probe::system},        {"getrs_gpu", &Probe::system},
        {"potrs_gpu", &Probe::system},       {"gels_gpu", &Probe::least_squares},
        {"getri_gpu", &Probe::inverse},      {"potri_gpu", &Probe::inverse},
        {"orgqr_gpu", &Probe::explicit_q},   {"ormqr_gpu", &Probe::product_with_q},
        {"syevd_gpu", &Probe::eigenproblem}, {"syevdx_gpu", &Probe::eigenproblem},
        {"sygvdx_gpu", &Probe::eigenproblem}};
    return (this->*probes.at(task_.timed.back().entry->name))();
  }

 private:
  using Vector = std::vector<T>;
  using In = DeviceView<const T>;

  double product() const {
    return scaled_distance(times(problem_.work("C"), x_),
                           times(a_, times(problem_.input("B"), x_)));
  }

  // The factorizations divide by |A x|. Dividing by |A| |x| would be sqrt(n) times laxer, and would
  // pass a zero result in single precision.
  double lu() const {
    const std::vector<int> pivots = problem_.array("ipiv").integers();
    Vector y = machine_.multiply_triangle(Uplo::lower, Op::none, Diag::unit, problem_.work(),
                                          r_times(Op::none, problem_.work(), x_));
    for (Index row = task_.n - 1; row >= 0; --row) {
      const Index pivot = pivots.at(row);
      if (pivot <= row || pivot > task_.m) {
        throw Error(Status::unknown, "pivot ", row + 1, " is out of range: ", pivot);
      }
      std::swap(y[row], y[pivot - 1]);
    }
    return scaled_distance(y, times(a_, x_));
  }

  double cholesky() const {
    const Op first = uplo_ == Uplo::lower ? Op::adjoint : Op::none;
    Vector y = x_;
    for (const Op op : {first, first == Op::none ? Op::adjoint : Op::none}) {
      y = machine_.multiply_triangle(uplo_, op, Diag::non_unit, problem_.work(), y);
    }
    return scaled_distance(y, times(a_, x_));
  }

  double qr() const {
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

    const T* const first_tau = problem_.array("tau").template as<T>().data();
    const Vector tau(first_tau, first_tau + task_.n);
    const Vector qrx = machine_.apply_q(Op::none, problem_.work(), tau, rx);
    return support::worst(
        scaled_distance(qrx, times(a_, x_)),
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
    Vector diagonal(task_.n);
    machine_.copy(In(a_.data(), 1, task_.n, a_.ld() + 1),
                  HostView<T>(diagonal.data(), 1, task_.n, 1));
    const double trace = std::real(std::accumulate(
        diagonal.begin(), diagonal.end(), catalogue::Number(), std::plus<catalogue::Number>()));
    const double norm = machine_.frobenius_norm(a_);
    const double error = support::worst(std::abs(std::accumulate(w.begin(), w.end(), -trace)),
                                        std::abs(length(w) - norm));
    return error / (static_cast<double>(task_.n) * support::epsilon<T> * norm);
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
    return {times(problem_.input(name), v), times(problem_.work(name).top(task_.n), v)};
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
