#include "support/residual.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <vector>

#include "support/generate.hpp"

namespace tephra::support {
namespace {

constexpr Index sample_size = 4;

// For random y, entry j of E' y is about as large as the 2-norm of column j. The columns that stand
// out are then formed as in the full check, so both methods report the same quantity.
template <Scalar T>
std::vector<Index> largest_columns(const Residual<T>& e) {
  const Matrix<T> products(e.cols, sample_size);
  e.add_adjoint_product(generate<T>({.seed = 0x5eed}, e.rows, sample_size), products);
  std::vector<double> sizes(e.cols);
  for (Index j = 0; j < e.cols; ++j) {
    for (Index i = 0; i < sample_size; ++i) sizes[j] += std::abs(products(j, i));
    if (!std::isfinite(sizes[j])) return {};
  }
  std::vector<Index> largest;
  while (std::ssize(largest) < sample_size) {
    largest.push_back(std::max_element(sizes.begin(), sizes.end()) - sizes.begin());
    sizes[largest.back()] = -1;
  }
  return largest;
}

}  // namespace

template <Scalar T>
double residual_norm(const Residual<T>& e, Method method) {
  if (method == Method::automatic) {
    method = std::max(e.rows, e.cols) <= full_check_limit ? Method::full : Method::sampled;
  }
  if (method == Method::sampled && e.cols > sample_size) {
    const auto largest = largest_columns(e);
    if (largest.empty()) return std::numeric_limits<double>::quiet_NaN();
    return one_norm<T>(e.columns(largest));
  }
  constexpr Index step = 512;
  double norm = 0;
  for (Index first = 0; first < e.cols; first += step) {
    std::vector<Index> chosen(std::min(step, e.cols - first));
    std::iota(chosen.begin(), chosen.end(), first);
    norm = worst(norm, one_norm<T>(e.columns(chosen)));
  }
  return norm;
}

#define TEPHRA_INSTANTIATE(T) template double residual_norm<T>(const Residual<T>&, Method);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
