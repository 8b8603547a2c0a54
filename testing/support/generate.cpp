#include "support/generate.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

#include "core/error.hpp"
#include "support/parallel.hpp"

namespace tephra::support {
namespace {

// A counter-based generator: SplitMix64, read at any position.
class Random {
 public:
  explicit Random(std::uint64_t key) : key_(key) {}
  Random stream(Index position) const { return Random(bits(position)); }

  // In (0, 1).
  double fraction(Index position) const {
    return (static_cast<double>(static_cast<Index>(bits(position) >> 12)) + 0.5) * 0x1p-52;
  }

  template <Scalar T>
  T uniform(Index position) const {
    const auto part = [&](Index at) { return static_cast<Real<T>>(2 * fraction(at) - 1); };
    if constexpr (ComplexScalar<T>) {
      return {part(2 * position), part(2 * position + 1)};
    } else {
      return part(position);
    }
  }

  // Box and Muller's transform. The modulus stays below 9.
  template <Scalar T>
  T normal(Index position) const {
    const double radius = std::sqrt(-2 * std::log(fraction(2 * position)));
    const double angle = 2 * std::numbers::pi * fraction(2 * position + 1);
    if constexpr (ComplexScalar<T>) {
      return static_cast<T>(std::polar(radius, angle));
    } else {
      return static_cast<T>(radius * std::cos(angle));
    }
  }

 private:
  std::uint64_t bits(Index position) const {
    std::uint64_t z = key_ + (static_cast<std::uint64_t>(position) + 1) * 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }

  std::uint64_t key_;
};

// A dense random unitary matrix that is applied in O(n log n): a butterfly of plane rotations.
template <Scalar T>
class Butterfly {
 public:
  Butterfly(Index order, Random random) : order_(order), rotations_(table_size) {
    for (Index stride = 1; stride < order; stride *= 2) strides_.push_back(stride);
    // A small matrix uses few of them, which would otherwise take most of its time.
    std::vector<bool> is_used(table_size);
    for (const Index stride : strides_) {
      for (Index i = 0; i < std::min(order, table_size); ++i) is_used[place(i, stride)] = true;
    }
    for (Index i = 0; i < table_size; ++i) {
      if (!is_used[i]) continue;
      // Angles near 45 degrees spread every entry evenly.
      const double angle = std::numbers::pi * (1 + 2 * random.fraction(i)) / 8;
      const T phase = random.stream(i).uniform<T>(0);
      rotations_[i] = {static_cast<Real<T>>(std::cos(angle)),
                       static_cast<Real<T>>(std::sin(angle)) * phase / std::abs(phase)};
    }
  }

  void apply(T* x) const {
    std::for_each(strides_.rbegin(), strides_.rend(), [&](Index stride) { rotate(x, stride, 1); });
  }
  void apply_adjoint(T* x) const {
    for (const Index stride : strides_) rotate(x, stride, -1);
  }

 private:
  static constexpr Index table_size = 1021;  // a prime, so that no stride repeats its pattern

  static Index place(Index i, Index stride) { return (i + 37 * stride) % table_size; }

  void rotate(T* x, Index stride, Real<T> direction) const {
    const auto* table = rotations_.data();
    for (Index first = 0; first + stride < order_; first += 2 * stride) {
      for (Index i = first, end = std::min(first + stride, order_ - stride); i < end; ++i) {
        const auto& rotation = table[place(i, stride)];
        const T sine = direction * rotation.sine;
        const T upper = x[i];
        const T lower = x[i + stride];
        x[i] = rotation.cosine * upper - conjugate(sine) * lower;
        x[i + stride] = sine * upper + rotation.cosine * lower;
      }
    }
  }

  struct Rotation {
    Real<T> cosine;
    T sine;
  };
  Index order_;
  std::vector<Index> strides_;
  std::vector<Rotation> rotations_;
};

double share(Index i, Index count) {
  return static_cast<double>(i) / static_cast<double>(std::max<Index>(count - 1, 1));
}

// Sets the upper triangle from the lower, in strips that stay in cache.
template <Scalar T>
void make_hermitian(HostView<T> a) {
  constexpr Index strip = 16;
  parallel_for(ceil_div(a.cols(), strip), strip * a.rows(), [&](Range strips) {
    for (Index first = strips.begin * strip; first < strips.end * strip; first += strip) {
      const Index end = std::min(first + strip, a.cols());
      for (Index i = 0; i < end; ++i) {
        for (Index j = std::max(first, i + 1); j < end; ++j) a(i, j) = conjugate(a(j, i));
      }
      for (Index j = first; j < end; ++j) a(j, j) = std::real(a(j, j));
    }
  });
}

// Column j of U S V' is U (S (V' e_j)), so the columns are independent of each other.
template <Scalar T>
void generate_from_singular_values(const Recipe& recipe, Random random, HostView<T> a) {
  const Index k = std::min(a.rows(), a.cols());
  const double condition = recipe.condition > 0 ? recipe.condition : 1 / std::sqrt(epsilon<T>);
  std::vector<Real<T>> sigma(k);
  for (Index i = 0; i < k; ++i) {
    const double in_rank = 2 * i < k ? 1 : 0;
    sigma[i] = static_cast<Real<T>>(
        recipe.kind == Kind::conditioned ? std::pow(condition, -share(i, k)) : in_rank);
  }
  const Butterfly<T> u(a.rows(), random.stream(0));
  const Butterfly<T> v(a.cols(), random.stream(recipe.positive_definite ? 0 : 1));
  parallel_for(a.cols(), 16 * (a.rows() + a.cols()), [&](Range cols) {
    std::vector<T> x(a.cols());
    for (Index j = cols.begin; j < cols.end; ++j) {
      std::fill(x.begin(), x.end(), T{});
      x[j] = T{1};
      v.apply_adjoint(x.data());
      T* column = &a(0, j);
      for (Index i = 0; i < k; ++i) column[i] = sigma[i] * x[i];
      std::fill(column + k, column + a.rows(), T{});
      u.apply(column);
    }
  });
}

// The factors that multiply `count` rows or columns.
template <Scalar T>
std::vector<Real<T>> scales(const Recipe& recipe, Index count, Random random) {
  // A row and a column together reach LAPACK's extremes, the safe minimum over eps and its inverse.
  const double tiny = std::sqrt(std::numeric_limits<Real<T>>::min() / epsilon<T>);
  const double spread = recipe.condition > 0 ? recipe.condition : 1 / epsilon<T>;
  std::vector<Real<T>> result(count);
  for (Index i = 0; i < count; ++i) {
    double scale = 1;
    if (recipe.kind == Kind::graded) scale = std::pow(spread, -share(i, count) / 2);
    if (recipe.kind == Kind::badly_scaled) scale = std::pow(spread, -random.fraction(i) / 2);
    if (recipe.kind == Kind::near_overflow) scale = 1 / tiny;
    if (recipe.kind == Kind::near_underflow) scale = tiny;
    result[i] = static_cast<Real<T>>(scale);
  }
  return result;
}

template <Scalar T>
void generate_entrywise(const Recipe& recipe, Random random, HostView<T> a) {
  const bool definite = recipe.positive_definite;
  const bool normal = recipe.kind == Kind::normal;
  const bool triangular = recipe.kind == Kind::triangular;
  const bool dominant = definite || triangular || recipe.kind == Kind::dominant;
  const double largest_entry = normal ? 9 : 1.5;
  const auto shift =
      static_cast<Real<T>>(largest_entry * static_cast<double>(std::max(a.rows(), a.cols())));
  const auto row_scales = scales<T>(recipe, a.rows(), random.stream(-1));
  const auto col_scales = scales<T>(recipe, a.cols(), random.stream(definite ? -1 : -2));

  parallel_for(a.cols(), a.rows(), [&](Range cols) {
    const Real<T>* row_scale = row_scales.data();
    for (Index j = cols.begin; j < cols.end; ++j) {
      const Random entries = random.stream(j);
      const Real<T> col_scale = col_scales[j];
      const Index end = triangular ? std::min(j + 1, a.rows()) : a.rows();
      T* column = &a(0, j);
      for (Index i = definite ? j : 0; i < end; ++i) {
        column[i] =
            (normal ? entries.normal<T>(i) : entries.uniform<T>(i)) * row_scale[i] * col_scale;
      }
      std::fill(column + end, column + a.rows(), T{});
      if (dominant && j < a.rows()) column[j] += shift * row_scale[j] * col_scale;
    }
  });
}

// From uniform entries. H's diagonal spreads over four decades, as in a barrier method, so that
// symmetric pivoting needs blocks of both orders.
template <Scalar T>
void make_saddle_point(Random random, HostView<T> a) {
  const Index n = std::min(a.rows(), a.cols());
  const Index order = n - n / 3;
  const auto scale = scales<T>({.kind = Kind::badly_scaled, .condition = 1e4}, order, random);
  parallel_for(a.cols(), a.rows(), [&](Range cols) {
    for (Index j = cols.begin; j < cols.end; ++j) {
      for (Index i = order; j >= order && i < a.rows(); ++i) a(i, j) = T{};
      for (Index i = 0; j < order && i < order; ++i) {
        a(i, j) = scale[i] * scale[j] * (i == j ? T{2} : a(i, j) / static_cast<Real<T>>(order));
      }
    }
  });
  if (a.rows() == a.cols()) make_hermitian(a);
}

}  // namespace

template <Scalar T>
void generate(const Recipe& recipe, HostView<T> a) {
  if (recipe.positive_definite && a.rows() != a.cols()) {
    throw Error(Status::illegal_value, "a positive definite matrix must be square");
  }
  if (a.empty()) return;
  const Random random = Random(recipe.seed).stream(0);
  if (recipe.kind == Kind::conditioned || recipe.kind == Kind::rank_deficient) {
    generate_from_singular_values(recipe, random, a);
  } else {
    generate_entrywise(recipe, random, a);
  }
  if (recipe.positive_definite) {
    make_hermitian(a);
  } else if (recipe.kind == Kind::saddle_point) {
    make_saddle_point(random.stream(-1), a);
  }
}

#define TEPHRA_INSTANTIATE(T) template void generate<T>(const Recipe&, HostView<T>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

}  // namespace tephra::support
