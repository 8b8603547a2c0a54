// Gaussian-process regression: fits a smooth curve to noisy samples, and predicts with error bars.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <magma/magma.hpp>
#include <random>

using Vector = magma::HostVector<double>;
using Matrix = magma::HostMatrix<double>;
using magma::Index;

constexpr double kPi = 3.141592653589793;
constexpr double kNoise = 0.1;  // the standard deviation of a measurement

double truth(double x) { return std::sin(x) + 0.5 * std::sin(2.3 * x); }

struct Samples {
  Vector x, y;
};

// Measures the truth at n random places between 0 and 10.
Samples measure(Index n) {
  std::mt19937 random(1);
  const auto uniform = [&] { return (static_cast<double>(random()) + 0.5) / 4294967296.0; };
  Samples samples{Vector(n), Vector(n)};
  for (Index i = 0; i < n; ++i) {
    samples.x[i] = 10 * uniform();
    const double radius = std::sqrt(-2 * std::log(uniform()));  // Box and Muller's normal deviate
    samples.y[i] = truth(samples.x[i]) + kNoise * radius * std::cos(2 * kPi * uniform());
  }
  return samples;
}

// The covariance between the curve's values at the places a and at the places b.
Matrix covariance(const Vector& a, const Vector& b, double length) {
  Matrix k(a.size(), b.size(), magma::uninitialized);
  for (Index j = 0; j < b.size(); ++j) {
    for (Index i = 0; i < a.size(); ++i) {
      const double distance = (a[i] - b[j]) / length;
      k(i, j) = std::exp(-0.5 * distance * distance);
    }
  }
  return k;
}

struct Fit {
  double length;
  magma::Cholesky<double> factors;  // of K, on the device
  Vector weights;                   // inv(K) y
  double log_likelihood;
};

Fit fit(const Samples& samples, double length) {
  const Index n = samples.x.size();
  Matrix k = covariance(samples.x, samples.x, length);
  for (Index i = 0; i < n; ++i) k(i, i) += kNoise * kNoise;

  auto factors = magma::cholesky(k);
  Vector weights = factors.solve(samples.y);
  const double log_likelihood = -0.5 * (magma::dot(samples.y, weights) + factors.log_determinant() +
                                        static_cast<double>(n) * std::log(2 * kPi));
  return {length, std::move(factors), std::move(weights), log_likelihood};
}

// Tries length scales from 4 down to 0.25, and keeps the one that explains the samples best.
Fit best_fit(const Samples& samples) {
  Fit best = fit(samples, 4);
  for (const double length : {2.0, 1.0, 0.5, 0.25}) {
    Fit next = fit(samples, length);
    if (next.log_likelihood > best.log_likelihood) best = std::move(next);
  }
  std::printf("length scale %.2f, log likelihood %.1f\n", best.length, best.log_likelihood);
  return best;
}

void predict(const Samples& samples, const Fit& model, const Vector& places) {
  const Matrix k = covariance(samples.x, places, model.length);
  const Vector mean = magma::transposed(k) * model.weights;
  const Matrix uncertainty =
      covariance(places, places, model.length) - magma::transposed(k) * model.factors.solve(k);

  std::printf("    x   truth   prediction\n");
  for (Index i = 0; i < places.size(); ++i) {
    std::printf("%5.1f  %6.3f  %6.3f +- %.3f\n", places[i], truth(places[i]), mean[i],
                2 * std::sqrt(uncertainty(i, i)));
  }
}

// How far, on average, each sample is from what all the others predict for it.
double leave_one_out_error(const Fit& model) {
  const magma::DeviceMatrix<double> inverse = model.factors.inverse();
  const Vector diagonal = magma::to_host(inverse.diagonal());
  Vector errors(diagonal.size());
  for (Index i = 0; i < errors.size(); ++i) errors[i] = model.weights[i] / diagonal[i];
  return magma::norm(errors) / std::sqrt(static_cast<double>(errors.size()));
}

int main(int argc, char** argv) try {
  const Samples samples = measure(argc > 1 ? std::strtol(argv[1], nullptr, 10) : 400);
  const Fit model = best_fit(samples);
  predict(samples, model, {1, 3, 5, 7, 9, 11});
  std::printf("leave-one-out error %.3f\n", leave_one_out_error(model));
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
