// The plain twins of the kernels of iterative refinement.
#include "kernels/refinement.hpp"

#include <limits>

#include "backend/host/families.hpp"
#include "backend/host/helpers.hpp"

namespace tephra::host {
namespace {

double scale_at(Scales scales, Index i) { return scales.empty() ? 1 : in_host(scales)(i); }

template <Scalar T>
class HostRefinement final : public RefinementKernels<T> {
 public:
  explicit HostRefinement(HostQueue& queue) : RefinementKernels<T>(queue), queue_(queue) {}

 private:
  using In = DeviceView<const T>;
  using Out = DeviceView<T>;

  // Or its conjugate.
  static T entry_at(Part form, Op op, HostView<const T> a, Index i, Index j) {
    if (form == Part::all) return op == Op::none ? a(i, j) : a(j, i);
    if (i == j) return std::real(a(i, i));
    return (form == Part::lower) == (i > j) ? a(i, j) : a(j, i);
  }

  void do_measure_rows(Part form, Op op, In a, double factor, Scales weights,
                       DeviceView<double> sums, DeviceView<double> scales) override {
    queue_.submit([=, a = in_host(a)] {
      for (Index i = 0; i < a.rows(); ++i) {
        double sum = 0;
        double largest = 0;
        for (Index j = 0; j < a.cols(); ++j) {
          const double size = std::abs(entry_at(form, op, a, i, j) * factor * scale_at(weights, j));
          sum += size;
          largest = std::fmax(largest, size / factor);
        }
        if (form != Part::all) largest = std::sqrt(std::abs(std::real(a(i, i))));
        in_host(sums)(i) = sum;
        in_host(scales)(i) = normalizing_scale(largest);
      }
    });
  }

  void do_measure_columns(In r, In x, Scales rows, Scales cols,
                          DeviceView<ColumnSizes> sizes) override {
    queue_.submit([=, r = in_host(r), x = in_host(x)] {
      const auto include = [](double& largest, double size) {
        largest =
            std::isnan(size) ? std::numeric_limits<double>::infinity() : std::max(largest, size);
      };
      for (Index j = 0; j < r.cols(); ++j) {
        ColumnSizes found{};
        for (Index i = 0; i < r.rows(); ++i) {
          include(found.residual, std::abs(r(i, j)));
          include(found.solution, std::abs(x(i, j)));
          include(found.scaled_residual, std::abs(r(i, j)) * scale_at(rows, i));
          include(found.scaled_solution, std::abs(x(i, j)) / scale_at(cols, i));
        }
        in_host(sizes)(j) = found;
      }
    });
  }

  void do_demote(Part part, Scales left, In a, Scales right, DeviceView<Single<T>> s) override {
    queue_.submit([=, a = in_host(a), s = in_host(s)] {
      for (Index j = 0; j < a.cols(); ++j) {
        const Index end = part == Part::upper ? j + 1 : a.rows();
        for (Index i = part == Part::lower ? j : 0; i < end; ++i) {
          s(i, j) = static_cast<Single<T>>(a(i, j) * scale_at(left, i) * scale_at(right, j));
        }
      }
    });
  }

  void do_promote(Scales left, DeviceView<const Single<T>> z, In y, Out x) override {
    queue_.submit([=, z = in_host(z), y = in_host(y), x = in_host(x)] {
      for (Index j = 0; j < x.cols(); ++j) {
        for (Index i = 0; i < x.rows(); ++i) {
          T sum{};
          for (Index k = 0; k < y.rows(); ++k) sum += T{z(i, k * x.cols() + j)} * y(k, j);
          x(i, j) = y.empty() ? T{z(i, j)} * scale_at(left, i) : x(i, j) + sum * scale_at(left, i);
        }
      }
    });
  }

  void do_arnoldi_step(Scales left, Out basis, Scales right, Out h) override {
    queue_.submit([=, basis = in_host(basis), h = in_host(h)] {
      const Index n = basis.rows();
      const Index last = h.rows() - 1;
      for (Index j = 0; j < h.cols(); ++j) {
        T* const w = &basis(0, last * h.cols() + j);
        for (Index i = 0; i < n; ++i) w[i] = w[i] * scale_at(left, i) * scale_at(right, j);
        for (Index k = 0; k <= last; ++k) {
          const T* const v = &basis(0, k * h.cols() + j);
          T dot{};
          for (Index i = 0; i < n; ++i) dot += conjugate(v[i]) * w[i];
          for (Index i = 0; k < last && i < n; ++i) w[i] -= dot * v[i];
          h(k, j) = dot;
        }
        const double norm = std::sqrt(std::real(h(last, j)));
        for (Index i = 0; i < n; ++i) w[i] *= norm > 0 ? 1 / norm : 0;
        h(last, j) = norm;
      }
    });
  }

  HostQueue& queue_;
};

// It rounds as a card does, so that refinement takes about as many steps here.
class HostHalves final : public HalfKernels {
 public:
  explicit HostHalves(HostQueue& queue) : HalfKernels(queue), queue_(queue) {}

 private:
  static constexpr int kFractionBits = 10;
  static constexpr int kLeastExponent = -14;
  static constexpr int kInfinity = 0x7c00;
  static constexpr int kSign = 0x8000;

  // A significand that rounds up to the next power of two carries into the exponent.
  static Half encode(float x) {
    if (std::isnan(x)) return kInfinity + 1;
    const float size = std::min(std::abs(x), 0x1p16F);
    const int exponent = std::max(std::ilogb(size), kLeastExponent);
    const auto significand = std::lrint(std::ldexp(size, kFractionBits - exponent));
    return static_cast<Half>((std::signbit(x) ? kSign : 0) +
                             ((exponent - kLeastExponent) << kFractionBits) + significand);
  }

  static float decode(Half half) {
    using Limits = std::numeric_limits<float>;
    const int bits = half % kSign;
    const int binade = std::max((bits >> kFractionBits) - 1, 0);
    float size = std::ldexp(static_cast<float>(bits - (binade << kFractionBits)),
                            binade + kLeastExponent - kFractionBits);
    if (bits >= kInfinity) size = bits == kInfinity ? Limits::infinity() : Limits::quiet_NaN();
    return half >= kSign ? -size : size;
  }

  static HostView<const float> decode(HalvesIn halves, std::vector<float>& storage) {
    for (Index j = 0; j < halves.cols(); ++j) {
      for (Index i = 0; i < halves.rows(); ++i) storage.push_back(decode(in_host(halves)(i, j)));
    }
    return {storage.data(), halves.rows(), halves.cols(), halves.rows()};
  }

  void do_to_half(float scale, DeviceView<const float> a, DeviceView<Half> h) override {
    queue_.submit([=, a = in_host(a), h = in_host(h)] {
      for (Index j = 0; j < a.cols(); ++j) {
        for (Index i = 0; i < a.rows(); ++i) h(i, j) = encode(a(i, j) * scale);
      }
    });
  }

  void do_gemm(float alpha, HalvesIn a, HalvesIn b, DeviceView<float> c) override {
    queue_.submit([=] {
      std::vector<float> left;
      std::vector<float> right;
      Lapack<float>::gemm(Op::none, Op::none, alpha, decode(a, left), decode(b, right), 1,
                          in_host(c));
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_refinement(HostQueue& queue) {
  queue.add(std::make_unique<HostRefinement<double>>(queue));
  queue.add(std::make_unique<HostRefinement<std::complex<double>>>(queue));
  queue.add(std::make_unique<HostHalves>(queue));
}

}  // namespace tephra::host
