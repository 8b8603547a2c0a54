#include "algorithms/ldl/ldl.hpp"

#include <variant>

#include "algorithms/condition/norm_estimate.hpp"
#include "algorithms/ldl/factor.hpp"
#include "algorithms/ldl/substitution.hpp"
#include "transfer/staged_matrix.hpp"

namespace tephra {
namespace {

constexpr Index kLdlRhsAtOnce = 1024;

// Calls lay_out(queue, arena), and then work(a, b) with the matrices on the device. That returns
// info, and has written B only if it is 0.
template <Scalar T, class LayOut, class Work>
Index run_on_device(const Resources& resources, const LdlSystem<T>& system, bool writes_a,
                    LayOut&& lay_out, Work&& work) {
  if (system.space == Space::device) {
    return resources.run([&](DeviceGroup& group) {
      group.claim_workspace([&](Arenas& arenas) { lay_out(group[0].panel_queue(), arenas[0]); });
      return work(system.a, system.b);
    });
  }
  Index info = 0;
  with_device_copies<std::monostate>(
      resources, 1, std::array{in_host(system.a), in_host(system.b)},
      [&](std::monostate, DeviceGroup& group, Arenas& arenas) {
        lay_out(group[0].panel_queue(), arenas[0]);
      },
      [&](std::monostate, StagedMatrix<T>& a, StagedMatrix<T>& b) {
        a.upload(part_of(system.uplo));
        b.upload(Part::all);
        info = work(a.on_device(), b.on_device());
        if (writes_a) a.download(part_of(system.uplo));
        if (info == 0) b.download(Part::all);
      });
  return info;
}

}  // namespace

template <Scalar T>
Index sysv(const Resources& resources, const LdlSystem<T>& system) {
  LdlFactorization<T> factorization;
  LdlSubstitution<T> substitution;
  return run_on_device(
      resources, system, /*writes_a=*/true,
      [&](Queue& queue, Arena& arena) {
        {
          const Arena::Scope first_phase(arena);
          factorization = {queue, arena, resources.overrides, system};
        }
        substitution = {queue, arena, resources.overrides, system,
                        std::min(system.b.cols(), kLdlRhsAtOnce)};
      },
      [&](DeviceView<T> a, DeviceView<T> b) {
        const Index info = factorization.run(a);
        if (info != 0 || b.empty()) return info;
        substitution.take_factors(a);
        substitution.solve(b);
        return info;
      });
}

template <Scalar T>
void sytrs(const Resources& resources, const LdlSystem<T>& system) {
  LdlSubstitution<T> substitution;
  run_on_device(
      resources, system, /*writes_a=*/false,
      [&](Queue& queue, Arena& arena) {
        substitution = {queue, arena, resources.overrides, system,
                        std::min(system.b.cols(), kLdlRhsAtOnce)};
      },
      [&](DeviceView<T> a, DeviceView<T> b) {
        substitution.take_factors(a);
        substitution.solve(b);
        return Index{0};
      });
}

template <std::floating_point T>
void sytri(const Resources& resources, const LdlSystem<T>& system) {
  LdlSubstitution<T> substitution;
  DeviceView<T> scratch;
  run_on_device(
      resources, system, /*writes_a=*/true,
      [&](Queue& queue, Arena& arena) {
        substitution = {queue, arena, resources.overrides, system, system.order()};
        scratch = arena.device<T>(system.order(), system.order());
      },
      [&](DeviceView<T> a, DeviceView<T> /*b*/) {
        substitution.take_factors(a);
        substitution.invert(scratch, a);
        return Index{0};
      });
}

// A zero pivot makes a solution infinite or NaN, and so the result 0.
template <Scalar T>
Real<T> sycon(const Resources& resources, const LdlSystem<T>& system, Real<T> a_norm) {
  using R = Real<T>;
  if (!(a_norm > 0 && std::isfinite(a_norm))) return 0;
  // Right-hand sides near the root of the norm keep them and the solutions in range.
  const R scale = std::ldexp(R{1}, std::ilogb(a_norm) / 2);
  double of_inverse = 0;
  resources.run([&](DeviceGroup& group) {
    Queue& queue = group[0].panel_queue();
    LdlSubstitution<T> substitution;
    DeviceView<T> x;
    HostView<T> host_x;
    group.claim_workspace([&](Arenas& arenas) {
      substitution = {queue, arenas[0], resources.overrides, system, 1};
      x = arenas[0].device<T>(system.order());
      host_x = arenas[0].pinned<T>(system.order());
    });
    substitution.take_factors(system.a);
    const std::span<T> entries(host_x.data(), host_x.rows());
    of_inverse = estimate_one_norm(entries, false, [&](Op /*the same for the adjoint*/) {
      on_host({"prepare", {host_x}}, [&] {
        for (T& entry : entries) entry *= scale;
      });
      queue.copy(HostView<const T>(host_x), x);
      substitution.solve(x);
      queue.copy(DeviceView<const T>(x), host_x);
      queue.sync();
    });
  });
  const double condition = a_norm / scale * of_inverse;
  return condition > 0 ? static_cast<R>(1 / condition) : 0;
}

template <Scalar T>
void count_inertia(Queue& queue, const LdlSystem<T>& system, DeviceView<int> counts) {
  auto& kernels = LdlKernels<T>::on(queue);
  if (!system.pivoting()) return kernels.count_inertia(system.form(), system.a, {}, counts);
  const QueuedMemory memory = queue.allocate(system.steps.size_bytes());
  const DeviceView<LdlStep> steps(reinterpret_cast<LdlStep*>(memory.get()), system.order());
  queue.copy(HostView<const LdlStep>(system.steps.data(), system.order()), steps);
  queue.sync();  // the caller may now free the steps, whatever fails next
  kernels.count_inertia(system.form(), system.a, steps, counts);
}

template <std::floating_point T>
DiagonalSummary summarize_diagonal(const LdlSystem<T>& system) {
  DiagonalSummary summary;
  // Of the determinant, in base 2 and so without rounding from the scaling.
  double mantissa = 1;
  Index exponent = 0;
  const auto multiply_by = [&](double factor) {
    int of_factor = 0;
    int of_product = 0;
    mantissa = std::frexp(mantissa * std::frexp(factor, &of_factor), &of_product);
    exponent += Index{of_factor} + of_product;
  };
  const auto d = lower_view(system.form(), system.a);
  for (Index k = 0; k < system.order(); ++k) {
    const int order = system.steps[k].order;
    ++summary.inertia.at(inertia_class(order, d(k, k)));
    if (order == 1) multiply_by(d(k, k));
    if (order == 1 && d(k, k) == 0 && summary.first_zero == 0) {
      summary.first_zero = stored_row(system.form(), system.order(), k) + 1;
    }
    if (order != 2) continue;
    multiply_by(pivot_pair(d(k, k), d(k + 1, k), d(k + 1, k + 1)).scaled_determinant());
    multiply_by(d(k + 1, k));
    multiply_by(d(k + 1, k));
  }
  summary.mantissa = mantissa;
  if (mantissa == 0 || !std::isfinite(mantissa)) return summary;
  const long double digits =
      std::log10(std::abs(static_cast<long double>(mantissa))) + exponent * std::log10(2.0L);
  summary.exponent = static_cast<double>(std::floor(digits));
  auto size = static_cast<T>(std::pow(10.0L, digits - summary.exponent));
  if (size >= 10) {  // by rounding
    size = 1;
    ++summary.exponent;
  }
  summary.mantissa = std::copysign(size, mantissa);
  return summary;
}

#define TEPHRA_INSTANTIATE(T)                                             \
  template Index sysv(const Resources&, const LdlSystem<T>&);             \
  template void sytrs(const Resources&, const LdlSystem<T>&);             \
  template Real<T> sycon(const Resources&, const LdlSystem<T>&, Real<T>); \
  template void count_inertia(Queue&, const LdlSystem<T>&, DeviceView<int>);
TEPHRA_FOR_EACH_SCALAR(TEPHRA_INSTANTIATE)

template void sytri(const Resources&, const LdlSystem<float>&);
template void sytri(const Resources&, const LdlSystem<double>&);
template DiagonalSummary summarize_diagonal(const LdlSystem<float>&);
template DiagonalSummary summarize_diagonal(const LdlSystem<double>&);

}  // namespace tephra
