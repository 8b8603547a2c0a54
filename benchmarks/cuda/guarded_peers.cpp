#include "cuda/guarded_peers.hpp"

#include <numeric>

#include "cuda/vendor.hpp"

namespace tephra::bench {
namespace {

// The operands have no room between their columns or their members.
class Operands {
 public:
  explicit Operands(const catalogue::Problem& problem) : places_(problem.places()) {}

  template <class T = double>
  T* at(const char* name) const {
    return static_cast<T*>(places_.at(name).address);
  }

  // To the host or the device, whichever holds the operand.
  template <class T>
  void put(const char* name, const std::vector<T>& values) const {
    using Ours = std::conditional_t<std::is_integral_v<T>, magma_int_t, T>;
    const std::vector<Ours> ours(values.begin(), values.end());
    CHECKED(cudaMemcpy(at(name), ours.data(), ours.size() * sizeof(Ours), cudaMemcpyDefault));
  }

 private:
  catalogue::Places places_;
};

template <class T>
void clear(const DeviceArray<T>& results) {
  CHECKED(cudaMemset(results.data(), 0xff, results.size() * sizeof(T)));
}

Peer gesvdp(const Call& call, const Operands& operands) {
  const bool vectors = call.jobu != 'N';
  const int m = narrow(call.m);
  const int n = narrow(call.n);
  const DeviceArray<double> s(n);
  const DeviceArray<double> spare_u(vectors ? 0 : call.m * n);
  const DeviceArray<double> v(call.n * n);
  const DeviceArray<int> info(1);
  const auto invoke = [=, a = operands.at("A"), u = vectors ? operands.at("U") : nullptr](
                          auto routine, auto... rest) {
    constexpr int kEconomy = 1;
    CHECKED(routine(handles().solver, handles().params,
                    vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR, kEconomy, m, n,
                    CUDA_R_64F, a, m, CUDA_R_64F, s.data(), CUDA_R_64F,
                    vectors ? u : spare_u.data(), m, CUDA_R_64F, v.data(), n, CUDA_R_64F, rest...));
  };
  return {
      .run = with_workspace([&](auto... sizes) { invoke(cusolverDnXgesvdp_bufferSize, sizes...); },
                            [=](auto... work) {
                              double perturbation = 0;
                              invoke(cusolverDnXgesvdp, work..., info.data(), &perturbation);
                            }),
      .finish =
          [=] {
            operands.put("s", s.download());
            operands.put("info", info.download());
            if (!vectors) return;
            const double one = 1;
            const double zero = 0;
            CHECKED(cublasDgeam(handles().blas, CUBLAS_OP_T, CUBLAS_OP_T, n, n, &one, v.data(), n,
                                &zero, v.data(), n, operands.at("VT"), n));
            CHECKED(cudaDeviceSynchronize());
          },
      .prepare =
          [=] {
            clear(s);
            clear(v);
            clear(info);
          }};
}

// It overwrites A, and so gets a copy.
Peer gesvdj_batched(const Call& call, const Operands& operands) {
  gesvdjInfo_t made = nullptr;
  CHECKED(cusolverDnCreateGesvdjInfo(&made));
  const std::shared_ptr<gesvdjInfo> defaults(made, cusolverDnDestroyGesvdjInfo);
  const DeviceArray<double> a(call.n * call.n * call.batch);
  const DeviceArray<int> infos(call.batch);
  const auto invoke = [=, n = narrow(call.n), members = narrow(call.batch), s = operands.at("S"),
                       u = operands.at("U"), v = operands.at("V")](auto routine, auto... rest) {
    CHECKED(routine(handles().solver, CUSOLVER_EIG_MODE_VECTOR, n, n, a.data(), n, s, u, n, v, n,
                    rest..., defaults.get(), members));
  };
  return {.run = with_work_array<double>(
              [&](int* length) { invoke(cusolverDnDgesvdjBatched_bufferSize, length); },
              [=](auto... work) { invoke(cusolverDnDgesvdjBatched, work..., infos.data()); }),
          .finish = [=] { operands.put("info", infos.download()); },
          .prepare =
              [=] {
                CHECKED(cudaMemcpy(a.data(), operands.at("A"), a.size() * sizeof(double),
                                   cudaMemcpyDefault));
                clear(infos);
              }};
}

// The values of a real matrix come as n real parts and then n imaginary parts.
Peer geev([[maybe_unused]] const Call& call, [[maybe_unused]] const Operands& operands) {
#if CUSOLVER_VERSION < 11701
  throw Error(Status::not_supported, "cusolverDnXgeev needs cuSOLVER 11.7.1");
#else
  const bool vectors = call.jobvr == 'V';
  const Index n = call.n;
  const cudaDataType type = call.is_complex() ? CUDA_C_64F : CUDA_R_64F;
  const DeviceArray<double> w(2 * n);
  const DeviceArray<int> info(1);
  const auto invoke = [=, a = operands.at("A"), vr = vectors ? operands.at("VR") : nullptr](
                          auto routine, auto... rest) {
    CHECKED(routine(handles().solver, handles().params, CUSOLVER_EIG_MODE_NOVECTOR,
                    vectors ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR, n, type, a, n,
                    type, w.data(), type, nullptr, n, type, vr, n, type, rest...));
  };
  return {
      .run = with_workspace([&](auto... sizes) { invoke(cusolverDnXgeev_bufferSize, sizes...); },
                            [=](auto... work) { invoke(cusolverDnXgeev, work..., info.data()); }),
      .finish =
          [=] {
            std::vector<double> parts = w.download();
            if (type == CUDA_R_64F) {
              operands.put("wi", std::vector(parts.begin() + n, parts.end()));
              parts.resize(n);
            }
            operands.put("w", parts);
            operands.put("info", info.download());
          },
      .prepare =
          [=] {
            clear(w);
            clear(info);
          }};
#endif
}

Peer sytrf(const Call& call, const Operands& operands) {
  const int n = narrow(call.n);
  double* const a = operands.at("A");
  const DeviceArray<int> pivots(n);
  const DeviceArray<int> info(1);
  return {.run = with_work_array<double>(
              [&](int* length) {
                CHECKED(cusolverDnDsytrf_bufferSize(handles().solver, n, a, n, length));
              },
              [=, uplo = fill_mode(call.triangle())](auto... work) {
                CHECKED(cusolverDnDsytrf(handles().solver, uplo, n, a, n, pivots.data(), work...,
                                         info.data()));
              }),
          .finish =
              [=] {
                operands.put("ipiv", pivots.download());
                operands.put("info", info.download());
              },
          .prepare =
              [=] {
                clear(pivots);
                clear(info);
              }};
}

// From single precision, or from half.
Peer refining_gesv(const Call& call, const Operands& operands) {
  const bool half = call.entry->name.starts_with("dh");
  const int n = narrow(call.n);
  const DeviceArray<int> pivots(n);
  const DeviceArray<int> info(1);
  const auto steps = std::make_shared<int>();
  const auto invoke = [=, nrhs = narrow(call.nrhs), a = operands.at("A"), b = operands.at("B"),
                       x = operands.at("X")](auto routine, auto... rest) {
    CHECKED(routine(handles().solver, n, nrhs, a, n, pivots.data(), b, n, x, n, rest...));
  };
  std::size_t bytes = 0;
  invoke(half ? cusolverDnDHgesv_bufferSize : cusolverDnDSgesv_bufferSize, nullptr, &bytes);
  const DeviceArray<std::byte> work(bytes);
  return {.run =
              [=] {
                invoke(half ? cusolverDnDHgesv : cusolverDnDSgesv, work.data(), bytes, steps.get(),
                       info.data());
              },
          .finish =
              [=] {
                const std::vector<int> swaps = pivots.download();
                std::vector<int> places(n);
                std::iota(places.begin(), places.end(), 1);
                for (int row = n; row-- > 0;) std::swap(places[row], places.at(swaps[row] - 1));
                operands.put("ipiv", swaps);
                operands.put("places", places);
                operands.put("iter", std::vector{*steps});
                operands.put("info", info.download());
              },
          .prepare =
              [=] {
                clear(pivots);
                clear(info);
              }};
}

// C = A B, with a group for each order.
Peer grouped_gemm([[maybe_unused]] const catalogue::Problem& problem) {
#if CUBLAS_VERSION < 120500
  throw Error(Status::not_supported, "cublasDgemmGroupedBatched needs cuBLAS 12.5");
#else
  const Index members = problem.call().batch;
  std::map<Index, std::vector<Index> > groups;
  for (Index member = 0; member < members; ++member)
    groups[problem.call(member).n].push_back(member);
  std::vector<int> orders;
  std::vector<int> counts;
  for (const auto& [order, group] : groups) {
    orders.push_back(narrow(order));
    counts.push_back(narrow(std::ssize(group)));
  }
  const auto by_group = [&](const char* name) {
    std::vector<double*> all(members);
    CHECKED(cudaMemcpy(static_cast<void*>(all.data()), Operands(problem).at(name),
                       members * sizeof(double*), cudaMemcpyDefault));
    std::vector<double*> sorted;
    for (const auto& [order, group] : groups) {
      for (const Index member : group) sorted.push_back(all[member]);
    }
    return DeviceArray<double*>(sorted);
  };
  const std::vector<cublasOperation_t> plain(groups.size(), CUBLAS_OP_N);
  const std::vector<double> ones(groups.size(), 1);
  const std::vector<double> zeros(groups.size(), 0);
  return {[=, a = by_group("A"), b = by_group("B"), c = by_group("C")] {
    const int* const n = orders.data();
    CHECKED(cublasDgemmGroupedBatched(handles().blas, plain.data(), plain.data(), n, n, n,
                                      ones.data(), a.data(), n, b.data(), n, zeros.data(), c.data(),
                                      n, narrow(std::ssize(counts)), counts.data()));
  }};
#endif
}

}  // namespace

Peer nvidias_peer(const catalogue::Problem& problem) {
  if (problem.call().entry->varies()) return grouped_gemm(problem);
  static const std::map<std::string, Peer (*)(const Call&, const Operands&)> peers{
      {"gesvd_gpu", gesvdp},
      {"gesvj_batched_strided", gesvdj_batched},
      {"geev_gpu", geev},
      {"sytrf_gpu", sytrf},
      {"dsgesv_gpu", refining_gesv},
      {"dsgesv_iteref_gpu", refining_gesv},
      {"dhgesv_iteref_gpu", refining_gesv}};
  return peers.at(problem.call().entry->name)(problem.call(), Operands(problem));
}

}  // namespace tephra::bench
