// Principal component analysis: finds the few directions in which many noisy measurements vary.
#include <cmath>
#include <cstdio>
#include <magma/magma.hpp>
#include <random>

using magma::Index;

// Each row is a spectrum: three waves of random strengths, and noise.
magma::HostMatrix<double> measure(Index samples, Index channels) {
  std::mt19937 random(1);
  const auto uniform = [&] { return static_cast<double>(random()) / 2147483648.0 - 1; };
  magma::HostMatrix<double> data(samples, channels);
  for (Index i = 0; i < samples; ++i) {
    const double first = 3 * uniform();
    const double second = 2 * uniform();
    const double third = uniform();
    for (Index j = 0; j < channels; ++j) {
      const double x = 6.283185307179586 * static_cast<double>(j) / static_cast<double>(channels);
      data(i, j) = 5 + first * std::sin(x) + second * std::sin(2 * x) + third * std::sin(3 * x) +
                   0.3 * uniform();
    }
  }
  return data;
}

int main() {  // NOLINT(bugprone-exception-escape)
  constexpr Index samples = 2000;
  constexpr Index channels = 200;
  constexpr Index wanted = 4;
  auto data = magma::to_device(measure(samples, channels));

  // Subtract each channel's mean.
  magma::DeviceMatrix<double> ones(samples, 1);
  magma::fill(ones, 1);
  const auto sums = magma::transposed(ones) * data;
  magma::multiply(-1.0 / samples, ones, sums, 1, data);

  // The components are the eigenvectors of X' X with the largest eigenvalues.
  const auto [variances, components] =
      magma::eigh(magma::transposed(data) * data, magma::Subset::largest(wanted));
  const double total = std::pow(magma::norm(data), 2);
  for (Index k = 1; k <= wanted; ++k) {
    std::printf("component %d: %4.1f%% of the variance\n", static_cast<int>(k),
                100 * variances[wanted - k] / total);
  }

  // Project the samples onto the components, and see what that loses.
  const auto scores = data * components;
  const auto lost = data - scores * magma::transposed(components);
  std::printf("lost: %.1f%%\n", 100 * std::pow(magma::norm(lost), 2) / total);
}
