#include "cuda/driver_peers.hpp"

#include "cuda/vendor.hpp"

namespace tephra::bench {
namespace {

// What takes the place of Tephra's call. `finish` leaves the results where that call would.
struct Peer {
  DeviceArray<int> infos;
  Action run;
  Action finish = [] {};
  Action prepare = [] {};
};

// A problem's operands, whatever their precision.
struct Operands {
  template <class T = double>
  T* at(const char* name) const {
    return array(name).as<T>().data();
  }

  // For one in host memory.
  template <class T>
  void put(const char* name, const std::vector<T>& values) const {
    using Ours = std::conditional_t<std::is_integral_v<T>, magma_int_t, T>;
    std::ranges::copy(values, at<Ours>(name));
  }

  std::function<Array(const char*)> array;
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
      .infos = info,
      .run = with_workspace([&](auto... sizes) { invoke(cusolverDnXgesvdp_bufferSize, sizes...); },
                            [=](auto... work) {
                              double perturbation = 0;
                              invoke(cusolverDnXgesvdp, work..., info.data(), &perturbation);
                            }),
      .finish =
          [=] {
            operands.put("s", s.download());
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
  return {.infos = infos,
          .run = with_work_array<double>(
              [&](int* length) { invoke(cusolverDnDgesvdjBatched_bufferSize, length); },
              [=](auto... work) { invoke(cusolverDnDgesvdjBatched, work..., infos.data()); }),
          .prepare = [=] {
            CHECKED(cudaMemcpy(a.data(), operands.at("A"), a.size() * sizeof(double),
                               cudaMemcpyDefault));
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
      .infos = info,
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
          },
      .prepare = [=] { clear(w); }};
#endif
}

Peer sytrf(const Call& call, const Operands& operands) {
  const int n = narrow(call.n);
  double* const a = operands.at("A");
  const DeviceArray<int> pivots(n);
  const DeviceArray<int> info(1);
  return {.infos = info,
          .run = with_work_array<double>(
              [&](int* length) {
                CHECKED(cusolverDnDsytrf_bufferSize(handles().solver, n, a, n, length));
              },
              [=, uplo = fill_mode(call.triangle())](auto... work) {
                CHECKED(cusolverDnDsytrf(handles().solver, uplo, n, a, n, pivots.data(), work...,
                                         info.data()));
              }),
          .finish = [=] { operands.put("ipiv", pivots.download()); },
          .prepare = [=] { clear(pivots); }};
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
  return {.infos = info,
          .run =
              [=] {
                invoke(half ? cusolverDnDHgesv : cusolverDnDSgesv, work.data(), bytes, steps.get(),
                       info.data());
              },
          .finish = [=] { operands.put("iter", std::vector{*steps}); }};
}

template <Scalar T>
class PeerSolver final : public Solver<T> {
 public:
  explicit PeerSolver(Peer peer) : peer_(std::move(peer)) {}

  void prepare() override {
    clear(peer_.infos);
    peer_.prepare();
  }

  void run() override { peer_.run(); }

  Outputs<T> finish() override {
    for (const int info : peer_.infos.download()) {
      if (info != 0) return {info};
    }
    peer_.finish();
    return {};
  }

 private:
  Peer peer_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<Solver<T>> make_driver_peer(const Problem<T>& problem) {
  static const std::map<std::string, Peer (*)(const Call&, const Operands&)> peers{
      {"gesvd_gpu", gesvdp},
      {"gesvj_batched_strided", gesvdj_batched},
      {"geev_gpu", geev},
      {"sytrf_gpu", sytrf},
      {"dsgesv_gpu", refining_gesv},
      {"dsgesv_iteref_gpu", refining_gesv},
      {"dhgesv_iteref_gpu", refining_gesv}};
  const Call& call = problem.task().timed.front();
  const auto found = peers.find(call.entry->name);
  if (found == peers.end()) return nullptr;
  const Operands operands{[&problem](const char* name) { return problem.array(name); }};
  return std::make_unique<PeerSolver<T>>(found->second(call, operands));
}

#define INSTANTIATE(T) template std::unique_ptr<Solver<T>> make_driver_peer(const Problem<T>&);
INSTANTIATE(double)
INSTANTIATE(std::complex<double>)

Action grouped_gemm([[maybe_unused]] const std::map<Index, Index>& counts, [[maybe_unused]] void* a,
                    [[maybe_unused]] void* b, [[maybe_unused]] void* c) {
#if CUBLAS_VERSION < 120500
  throw Error(Status::not_supported, "cublasDgemmGroupedBatched needs cuBLAS 12.5");
#else
  std::vector<int> orders;
  std::vector<int> sizes;
  for (const auto& [order, count] : counts) {
    orders.push_back(narrow(order));
    sizes.push_back(narrow(count));
  }
  const std::vector<cublasOperation_t> plain(counts.size(), CUBLAS_OP_N);
  const std::vector<double> ones(counts.size(), 1);
  const std::vector<double> zeros(counts.size(), 0);
  return [=] {
    const int* const n = orders.data();
    CHECKED(cublasDgemmGroupedBatched(
        handles().blas, plain.data(), plain.data(), n, n, n, ones.data(), static_cast<double**>(a),
        n, static_cast<double**>(b), n, zeros.data(), static_cast<double**>(c), n,
        narrow(std::ssize(sizes)), sizes.data()));
  };
#endif
}

}  // namespace tephra::bench
