// testing_Xsolver: solves sparse systems, and checks what the solver reports on the host.
#include <algorithm>
#include <charconv>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <initializer_list>
#include <limits>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "magma/krylov.hpp"
#include "sparse/poisson.hpp"

namespace {

using magma::Index;
using magma::detail::require;

constexpr const char* kUsage = R"(Usage: testing_Xsolver [flags] [file.mtx]...   (X is s, d, c or z)
   or: magma_sparse_tester X [flags] [file.mtx]...

Solves A x = b for each Matrix Market file, where b is A times a seeded random vector.
  --poisson N    also the 7-point Poisson matrix of order N^3 (32 if nothing else is named)
  --file PATH    the same as naming the file
  --solver NAME  cg (default), bicgstab, gmres or idr
  --precond NAME none (default), jacobi, block-jacobi, ilu or ic
  --rtol R       the tolerance relative to |b|; 1e-10, or 1e-5 in single precision
  --atol A       the absolute tolerance; 0
  --maxiter N    the most iterations; 1000
  --restart N    GMRES's steps between restarts, or the s of IDR(s); 30 or 4
Exit status: 1 if a result is wrong, else 2 if a system could not be tried, else 3 if one was
reported as not solved, else 0.
)";

// From the best to the worst.
enum class Outcome { solved, not_solved, cannot_run, wrong };

struct Request {
  std::vector<std::string> files;
  std::vector<int> sides;
  int solver = 0;
  magma_solver_type preconditioner = Magma_NONE;
  magma::IterationOptions options;
};

template <class Number>
Number number(std::string_view flag, std::string_view text) {
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  require(error == std::errc{} && end == text.data() + text.size() && value >= 0, flag,
          " takes a number that is not negative, not '", text, "'");
  return value;
}

int choice(std::string_view flag, std::string_view text,
           std::initializer_list<std::string_view> names) {
  const auto* found = std::find(names.begin(), names.end(), text);
  require(found != names.end(), flag, " cannot be '", text, "'; see --help");
  return static_cast<int>(found - names.begin());
}

Request parse(const std::vector<std::string>& words) {
  Request request;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const std::string& flag = *word;
    if (flag.starts_with('-')) require(++word != words.end(), flag, " needs a value; see --help");
    if (flag == "--file" || !flag.starts_with('-')) {
      request.files.push_back(*word);
    } else if (flag == "--poisson") {
      request.sides.push_back(number<int>(flag, *word));
    } else if (flag == "--solver") {
      request.solver = choice(flag, *word, {"cg", "bicgstab", "gmres", "idr"});
    } else if (flag == "--precond") {
      request.preconditioner = std::vector{
          Magma_NONE, Magma_JACOBI, Magma_VBJACOBI, Magma_ILU,
          Magma_ICC}[choice(flag, *word, {"none", "jacobi", "block-jacobi", "ilu", "ic"})];
    } else if (flag == "--rtol") {
      request.options.rtol = number<double>(flag, *word);
    } else if (flag == "--atol") {
      request.options.atol = number<double>(flag, *word);
    } else if (flag == "--maxiter") {
      request.options.max_iterations = number<int>(flag, *word);
    } else {
      require(flag == "--restart", "there is no flag ", flag, "; see --help");
      request.options.restart = number<int>(flag, *word);
    }
  }
  if (request.files.empty() && request.sides.empty()) request.sides.push_back(32);
  return request;
}

struct Residual {
  double norm;
  double rounding;  // a bound on the error of computing it in the working precision
  double rhs_norm;
};

template <class T>
Residual residual_of(const magma::HostSparseMatrix<T>& a, const T* b, const T* x) {
  using Wide = std::complex<long double>;
  const long double eps = std::numeric_limits<decltype(std::abs(T{}))>::epsilon();
  const magma_index_t* offsets = a.row_offsets();
  const T* values = a.values().data();
  long double residual = 0;
  long double rounding = 0;
  long double rhs = 0;
  for (Index i = 0; i < a.rows(); ++i) {
    Wide r(b[i]);
    rhs += std::norm(r);
    long double size = std::abs(r);
    for (Index k = offsets[i]; k < offsets[i + 1]; ++k) {
      const Wide term = Wide(values[k]) * Wide(x[a.column_indices()[k]]);
      r -= term;
      size += std::abs(term);
    }
    residual += std::norm(r);
    rounding += std::pow(size * eps * (offsets[i + 1] - offsets[i] + 2) / 2, 2);
  }
  const auto root = [](long double sum) { return static_cast<double>(std::sqrt(sum)); };
  return {root(residual), root(rounding), root(rhs)};
}

template <class T>
Outcome test(const std::string& name, const magma::HostSparseMatrix<T>& a, Request request) {
  using Real = decltype(std::abs(T{}));
  magma::detail::require_square(name.c_str(), a.rows(), a.cols());
  auto& options = request.options;
  options.rtol = options.rtol.value_or(sizeof(Real) == sizeof(float) ? 1e-5 : 1e-10);
  std::mt19937 random(1);  // NOLINT: the same system at every run
  magma::HostVector<T> expected(a.rows());
  for (Index i = 0; i < a.rows(); ++i) expected[i] = std::ldexp(static_cast<Real>(random()), -32);
  const auto da = magma::to_device(a);
  const auto b = da * expected;
  const auto db = magma::to_device(b);
  magma::DeviceVector<T> dx(a.rows());

  magma::Convergence reached;
  std::string failure;
  const auto start = std::chrono::steady_clock::now();
  try {
    const magma::Preconditioner m(da, request.preconditioner);
    if (request.solver == 0) reached = magma::cg(da, db, dx, options, m);
    if (request.solver == 1) reached = magma::bicgstab(da, db, dx, options, m);
    if (request.solver == 2) reached = magma::gmres(da, db, dx, options, m);
    if (request.solver == 3) reached = magma::idr(da, db, dx, options, m);
  } catch (const magma::ConvergenceError& error) {
    reached = error.reached();
    failure = error.what();
  } catch (const magma::Error& error) {
    if (error.code() != MAGMA_ERR_BADPRECOND && error.code() != MAGMA_ERR_NAN) throw;
    std::printf("%-28s not solved: %s\n", name.c_str(), error.what());
    return Outcome::not_solved;
  }
  const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;

  const Residual r = residual_of(a, b.data(), magma::to_host(dx).data());
  const double slack = r.rounding + 1e-3 * r.norm;  // the second part is for the norm's own sum
  const bool right =
      std::abs(r.norm - reached.residual) <= slack &&
      (!failure.empty() || r.norm <= std::max(*options.rtol * r.rhs_norm, options.atol) + slack);
  const double scale = r.rhs_norm > 0 ? r.rhs_norm : 1;
  std::printf("%-28s %9ld %10ld %6ld %9.4f %9.2e %9.2e  %s%s\n", name.c_str(), a.rows(),
              a.nonzeros(), reached.iterations, seconds.count(), reached.residual / scale,
              r.norm / scale, !right ? "failed " : (failure.empty() ? "ok" : "not solved: "),
              failure.c_str());
  if (!right) return Outcome::wrong;
  return failure.empty() ? Outcome::solved : Outcome::not_solved;
}

template <class T>
Outcome test_all(const Request& request) {
  std::printf("%-28s %9s %10s %6s %9s %9s %9s\n", "% matrix", "n", "entries", "steps", "seconds",
              "reported", "true");
  Outcome worst = Outcome::solved;
  const auto attempt = [&](const std::string& name, auto make) {
    try {
      worst = std::max(worst, test<T>(name, make(), request));
    } catch (const magma::Error& error) {
      std::fprintf(stderr, "%s\n", error.what());
      worst = std::max(worst, Outcome::cannot_run);
    }
  };
  for (const int side : request.sides) {
    attempt("poisson " + std::to_string(side),
            [&] { return tephra::support::poisson_matrix<T>(side); });
  }
  for (const std::string& path : request.files) {
    attempt(path.substr(path.rfind('/') + 1),
            [&] { return magma::HostSparseMatrix<T>::read(path); });
  }
  return worst;
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> words(argv + 1, argv + argc);
  if (std::find(words.begin(), words.end(), "--help") != words.end()) {
    std::fputs(kUsage, stdout);
    return 0;
  }
  const std::string_view program = argv[0];
  const bool named = program.size() > 6 && program.ends_with("solver");
  std::string letter = named ? std::string(1, program[program.size() - 7]) : "";
  if (!named && !words.empty()) {
    letter = words.front();
    words.erase(words.begin());
  }
  const std::vector<Outcome (*)(const Request&)> tests{test_all<float>, test_all<double>,
                                                       test_all<std::complex<float>>,
                                                       test_all<std::complex<double>>};
  const auto run = tests[choice("the precision", letter, {"s", "d", "c", "z"})];
  return std::vector{0, 3, 2, 1}[static_cast<int>(run(parse(words)))];
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
