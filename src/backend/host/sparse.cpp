// The plain twins of the sparse kernels.
#include "kernels/sparse.hpp"

#include "backend/host/families.hpp"
#include "backend/host/host_queue.hpp"

namespace tephra::host {
namespace {

template <Scalar T>
class HostSparsePlan final : public SparseKernels<T>::Plan {
 public:
  HostSparsePlan(HostQueue& queue, SparseAction action, const CsrView<T>& a)
      : queue_(queue), action_(action), a_(a) {}

  void apply(T alpha, DeviceView<const T> x, T beta, DeviceView<T> y) override {
    queue_.submit([=, a = a_, action = action_] {
      if (action != SparseAction::multiply)
        return solve(action == SparseAction::solve_lower, a, x.data(), y.data());
      for (Index j = 0; j < y.cols(); ++j)
        multiply(alpha, a, x.cols_from(j).data(), beta, y.cols_from(j).data());
    });
  }

  static void multiply(T alpha, const CsrView<T>& a, const T* x, T beta, T* y) {
    for (Index i = 0; i < a.rows; ++i) {
      const T product = alpha * row_sum(a, a.offsets[i], a.offsets[i + 1], x);
      y[i] = beta == T{} ? product : product + beta * y[i];
    }
  }

 private:
  static T row_sum(const CsrView<T>& a, int begin, int end, const T* x) {
    T sum{};
    for (int at = begin; at < end; ++at) sum += a.values[at] * x[a.columns[at]];
    return sum;
  }

  static void solve(bool lower, const CsrView<T>& a, const T* x, T* y) {
    for (Index done = 0; done < a.rows; ++done) {
      const Index i = lower ? done : a.rows - 1 - done;
      const int begin = a.offsets[i];
      const int end = a.offsets[i + 1];
      y[i] = lower ? (x[i] - row_sum(a, begin, end - 1, y)) / a.values[end - 1]
                   : (x[i] - row_sum(a, begin + 1, end, y)) / a.values[begin];
    }
  }

  HostQueue& queue_;
  SparseAction action_;
  CsrView<T> a_;
};

template <Scalar T>
class HostSparse final : public SparseKernels<T> {
 public:
  explicit HostSparse(HostQueue& queue) : SparseKernels<T>(queue), queue_(queue) {}

  std::unique_ptr<typename SparseKernels<T>::Plan> plan(SparseAction action,
                                                        const CsrView<T>& a) override {
    return std::make_unique<HostSparsePlan<T>>(queue_, action, a);
  }

 private:
  using Double = std::conditional_t<ComplexScalar<T>, std::complex<double>, double>;

  static Double as_double(krylov::Wide x) {
    if constexpr (ComplexScalar<T>) {
      return {x.re, x.im};
    } else {
      return x.re;
    }
  }

  static void update(const krylov::Vectors& v, const krylov::Update<T>& update) {
    constexpr Index kStrip = 256;
    for (Index first = 0; first < v.rows; first += kStrip) {
      const Index rows = std::min(kStrip, v.rows - first);
      Double sums[kStrip] = {};
      for (const krylov::Term<T>& term : update.terms) {
        for (int j = 0; j < term.count; ++j) {
          const Double weight = as_double(term.weight(v.state, j));
          const T* const x = term.vectors + j * v.stride + first;
          for (Index i = 0; i < rows; ++i) sums[i] += weight * static_cast<Double>(x[i]);
        }
      }
      for (Index i = 0; update.diagonal != nullptr && i < rows; ++i)
        sums[i] *= static_cast<Double>(update.diagonal[first + i]);
      for (Index i = 0; i < rows; ++i) update.result[first + i] = static_cast<T>(sums[i]);
    }
  }

  static krylov::Wide dot(Index rows, const T* x, const T* y) {
    Double sum{};
    for (Index i = 0; i < rows; ++i) {
      sum += static_cast<Double>(conjugate(x[i])) * static_cast<Double>(y[i]);
    }
    return {std::real(sum), std::imag(sum)};
  }

  void do_survey(const CsrPattern& a, IntsOut longest) override {
    queue_.submit([=] { in_host(longest)(0) = a.longest_row(); });
  }

  void do_step(const krylov::Vectors& v, const krylov::Step<T>& step) override {
    queue_.submit([=] {
      if (!step.after_stop && v.state->stop != krylov::Stop::not_yet) return;
      if (const auto& [a, x, y] = step.product; y != nullptr)
        HostSparsePlan<T>::multiply(T{1}, a, x, T{}, y);
      for (const krylov::Update<T>& each : step.updates) {
        if (each.result != nullptr) update(v, each);
      }
      for (const krylov::Dots<T>& dots : step.dots) {
        for (int j = 0; j < dots.count; ++j) {
          v.state->scalars[dots.slot + j] = dot(v.rows, dots.left + j * v.stride, dots.right);
        }
      }
      if (step.rule != krylov::Rule::none) krylov::Rules(*v.state).apply(step.rule, step.column);
    });
  }

  HostQueue& queue_;
};

}  // namespace

void provide_sparse(HostQueue& queue) { provide<HostSparse>(queue); }

}  // namespace tephra::host
