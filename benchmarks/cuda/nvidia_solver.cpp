#include "cuda/nvidia_solver.hpp"

#include "cuda/cusolver_ormqr.hpp"
#include "cuda/vendor.hpp"

namespace tephra::bench {
namespace {

template <Scalar T>
constexpr cudaDataType kType = by_scalar<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);

template <Scalar T>
class NvidiaSolver final : public Solver<T> {
 public:
  NvidiaSolver(Contender contender, Problem<T>& problem)
      : problem_(problem),
        task_(problem.task()),
        m_(narrow(task_.m)),
        n_(narrow(task_.n)),
        columns_(narrow(task_.columns)),
        members_(narrow(task_.members)),
        uplo_(fill_mode(task_.timed.back().triangle())),
        a_(native(problem.work().data())),
        by_jacobi_(contender == Contender::jacobi),
        timed_once_(Trial{task_, contender}.repetitions() == 1) {
    for (const Call& call : task_.before) add(call.entry->name);
    problem.start_with([&] { run(); });
    steps_.clear();
    for (const Call& call : task_.timed) add(call.entry->name);
  }

  void prepare() override {
    for (const Action& action : preparations_) action();
  }

  void run() override {
    for (const Action& step : steps_) step();
  }

  // A batch that is timed once is too slow for a whole warm-up.
  void warm_up() override {
    if (timed_once_) members_ = std::min(members_, 2);
    run();
    members_ = narrow(task_.members);
  }

  Outputs<T> finish() override {
    for (const Action& action : returns_) action();
    Outputs<T> outputs{host_info_};
    for (const DeviceArray<int>& infos : infos_) {
      for (const int info : infos.download()) {
        if (outputs.info == 0) outputs.info = info;
      }
    }
    return outputs;
  }

  Counters counters() const override { return counters_; }

 private:
  using Native = cuda::Native<T>;
  static constexpr cudaDataType type = kType<T>;
  static constexpr cudaDataType real = kType<Real<T>>;

  void add(const std::string& entry) {
    using Self = NvidiaSolver;
    static const std::map<std::string, std::vector<Action (Self::*)()>> peers{
        {"gemm", {&Self::gemm}},
        {"getrf_gpu", {&Self::getrf}},
        {"potrf_gpu", {&Self::potrf}},
        {"geqrf2_gpu", {&Self::geqrf}},
        {"getrs_gpu", {&Self::getrs}},
        {"potrs_gpu", {&Self::potrs}},
        {"getri_gpu", {&Self::getrs_on_identity}},
        {"potri_gpu", {&Self::potri}},
        {"orgqr_gpu", {&Self::orgqr}},
        {"ormqr_gpu", {&Self::ormqr}},
        {"gesv_gpu", {&Self::getrf, &Self::getrs}},
        {"gels_gpu", {&Self::geqrf, &Self::ormqr, &Self::solve_with_r}},
        {"getrf_batched", {&Self::getrf_batched}},
        {"potrf_batched", {&Self::potrf_batched}},
        {"geqrf_batched", {&Self::geqrf_batched}},
        {"getrs_batched", {&Self::getrs_batched}},
        {"potrs_batched", {&Self::potrs_batched}},
        {"getri_outofplace_batched", {&Self::getri_batched}},
        {"syevd_gpu", {&Self::syevd}},
        {"syevdx_gpu", {&Self::syevdx}},
        {"sygvdx_gpu", {&Self::sygvd}},
        {"syevd_batched", {&Self::syevd_batched}}};
    for (const auto peer : peers.at(entry)) steps_.push_back((this->*peer)());
  }

  Action gemm() {
    return [this, b = matrix("B"), c = matrix("C")] {
      const auto one = native_value(T{1});
      const auto zero = native_value(T{0});
      CHECKED(CUBLAS(T, gemm)(blas_, CUBLAS_OP_N, CUBLAS_OP_N, n_, n_, n_, &one, a_, n_, b, n_,
                              &zero, c, n_));
    };
  }

  Action getrf() {
    return with_workspace(
        [&](auto... sizes) {
          CHECKED(
              cusolverDnXgetrf_bufferSize(solver_, params_, m_, n_, type, a_, m_, type, sizes...));
        },
        [this, pivots = vector<Index>("ipiv"), info = new_info()](auto... work) {
          CHECKED(cusolverDnXgetrf(solver_, params_, m_, n_, type, a_, m_, pivots, type, work...,
                                   info));
        });
  }

  Action potrf() {
    return with_workspace(
        [&](auto... sizes) {
          CHECKED(cusolverDnXpotrf_bufferSize(solver_, params_, uplo_, n_, type, a_, m_, type,
                                              sizes...));
        },
        [this, info = new_info()](auto... work) {
          CHECKED(cusolverDnXpotrf(solver_, params_, uplo_, n_, type, a_, m_, type, work..., info));
        });
  }

  Action geqrf() {
    T* const tau = vector<T>("tau");
    return with_workspace(
        [&](auto... sizes) {
          CHECKED(cusolverDnXgeqrf_bufferSize(solver_, params_, m_, n_, type, a_, m_, type, tau,
                                              type, sizes...));
        },
        [this, tau, info = new_info()](auto... work) {
          CHECKED(cusolverDnXgeqrf(solver_, params_, m_, n_, type, a_, m_, type, tau, type, work...,
                                   info));
        });
  }

  Action getrs() { return solve_with_lu(matrix("B")); }

  Action solve_with_lu(Native* b) {
    return [this, b, pivots = vector<Index>("ipiv"), info = new_info()] {
      CHECKED(cusolverDnXgetrs(solver_, params_, CUBLAS_OP_N, n_, columns_, type, a_, m_, pivots,
                               type, b, m_, info));
    };
  }

  // cuSOLVER has no getri. Setting up the identity is not timed.
  Action getrs_on_identity() {
    const DeviceView<T> x(on_device<T>(task_.n * task_.n), n_, n_, n_);
    preparations_.emplace_back([this, x] {
      CHECKED(cudaMemset(x.data(), 0, task_.bytes()));
      problem_.machine().set_diagonal(1, x);
    });
    returns_.emplace_back([this, x] { problem_.machine().copy(x, problem_.work()); });
    return solve_with_lu(native(x.data()));
  }

  Action potrs() {
    return [this, b = matrix("B"), info = new_info()] {
      CHECKED(
          cusolverDnXpotrs(solver_, params_, uplo_, n_, columns_, type, a_, m_, type, b, m_, info));
    };
  }

  Action potri() {
    return with_work_array<T>(
        [&](int* length) {
          CHECKED(CUSOLVER(T, potri_bufferSize)(solver_, uplo_, n_, a_, m_, length));
        },
        [this, info = new_info()](auto... work) {
          CHECKED(CUSOLVER(T, potri)(solver_, uplo_, n_, a_, m_, work..., info));
        });
  }

  Action orgqr() {
    const Native* const tau = native(vector<T>("tau"));
    return with_work_array<T>(
        [&](int* length) {
          CHECKED(CUSOLVER_EITHER(T, orgqr_bufferSize, ungqr_bufferSize)(solver_, m_, n_, n_, a_,
                                                                         m_, tau, length));
        },
        [this, tau, info = new_info()](auto... work) {
          CHECKED(
              CUSOLVER_EITHER(T, orgqr, ungqr)(solver_, m_, n_, n_, a_, m_, tau, work..., info));
        });
  }

  Action ormqr() {
    const CusolverOrmqr<T> product(Op::adjoint, problem_.work(), vector<T>("tau"),
                                   problem_.work(task_.calls("gels_gpu") ? "B" : "C"), n_);
    counters_["ormqr_calls"] = product.groups();
    return [product, info = new_info()] { product.run(info); };
  }

  Action solve_with_r() {
    return [this, b = matrix("B")] {
      const auto one = native_value(T{1});
      CHECKED(CUBLAS(T, trsm)(blas_, CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_UPPER, CUBLAS_OP_N,
                              CUBLAS_DIAG_NON_UNIT, n_, columns_, &one, a_, m_, b, m_));
    };
  }

  Action getrf_batched() {
    return [this, a = list("A"), pivots = vector<int>("ipiv"), infos = new_infos()] {
      CHECKED(CUBLAS(T, getrfBatched)(blas_, n_, a, n_, pivots, infos, members_));
    };
  }

  Action potrf_batched() {
    return [this, a = list("A"), infos = new_infos()] {
      CHECKED(CUSOLVER(T, potrfBatched)(solver_, uplo_, n_, a, n_, infos, members_));
    };
  }

  Action geqrf_batched() {
    return [this, a = list("A"), tau = list("tau")] {
      CHECKED(CUBLAS(T, geqrfBatched)(blas_, n_, n_, a, n_, tau, &host_info_, members_));
    };
  }

  Action getrs_batched() {
    return [this, a = list("A"), pivots = vector<int>("ipiv"), b = list("B")] {
      CHECKED(CUBLAS(T, getrsBatched)(blas_, CUBLAS_OP_N, n_, columns_, a, n_, pivots, b, n_,
                                      &host_info_, members_));
    };
  }

  Action potrs_batched() {
    return [this, a = list("A"), b = list("B"), info = new_info()] {
      CHECKED(
          CUSOLVER(T, potrsBatched)(solver_, uplo_, n_, columns_, a, n_, b, n_, info, members_));
    };
  }

  Action getri_batched() {
    return
        [this, a = list("A"), pivots = vector<int>("ipiv"), x = list("invA"), infos = new_infos()] {
          CHECKED(CUBLAS(T, getriBatched)(blas_, n_, a, n_, pivots, x, n_, infos, members_));
        };
  }

  cusolverEigMode_t job() const {
    return task_.timed.back().jobz == 'V' ? CUSOLVER_EIG_MODE_VECTOR : CUSOLVER_EIG_MODE_NOVECTOR;
  }

  // Those of an earlier call must not pass for this one's.
  Real<T>* eigenvalues() {
    Real<T>* const values = vector<Real<T>>("w");
    preparations_.emplace_back([values, bytes = task_.n * problem_.members() * sizeof(Real<T>)] {
      CHECKED(cudaMemset(values, 0xff, bytes));
    });
    return values;
  }

  Action syevd() {
    const auto call = [this, w = eigenvalues()](auto routine, auto... rest) {
      CHECKED(routine(solver_, params_, job(), uplo_, n_, type, a_, n_, real, w, type, rest...));
    };
    return with_workspace(
        [&](auto... sizes) { call(cusolverDnXsyevd_bufferSize, sizes...); },
        [call, info = new_info()](auto... work) { call(cusolverDnXsyevd, work..., info); });
  }

  Action syevdx() {
    const auto found = std::make_shared<Index>(0);
    returns_.emplace_back(
        [this, found] { problem_.array("mout").template as<magma_int_t>()(0) = narrow(*found); });
    const auto call = [this, found, w = eigenvalues()](auto routine, auto... rest) {
      const Range wanted = task_.timed.back().wanted();
      Real<T> unused = 0;
      CHECKED(routine(solver_, params_, job(), CUSOLVER_EIG_RANGE_I, uplo_, n_, type, a_, n_,
                      &unused, &unused, wanted.begin + 1, wanted.end, found.get(), real, w, type,
                      rest...));
    };
    return with_workspace(
        [&](auto... sizes) { call(cusolverDnXsyevdx_bufferSize, sizes...); },
        [call, info = new_info()](auto... work) { call(cusolverDnXsyevdx, work..., info); });
  }

  Action sygvd() {
    // It finds all the eigenvalues, and does not count them.
    returns_.emplace_back([this] { problem_.array("mout").template as<magma_int_t>()(0) = n_; });
    const auto call = [this, b = matrix("B"), w = eigenvalues()](auto routine, auto... rest) {
      CHECKED(routine(solver_, CUSOLVER_EIG_TYPE_1, job(), uplo_, n_, a_, n_, b, n_, w, rest...));
    };
    return with_work_array<T>(
        [&](int* length) { call(CUSOLVER_EITHER(T, sygvd_bufferSize, hegvd_bufferSize), length); },
        [call, info = new_info()](auto... work) {
          call(CUSOLVER_EITHER(T, sygvd, hegvd), work..., info);
        });
  }

  // A long batch goes in pieces of a size that cuSOLVER 12.0 is known to take.
  Action syevd_batched() {
    if (by_jacobi_) return syevj_batched();
#if CUSOLVER_VERSION < 11701
    throw Error(Status::not_supported, "cusolverDnXsyevBatched needs cuSOLVER 11.7.1");
#else
    const Index piece = std::min<Index>(members_, 20000);
    const auto call = [this, w = eigenvalues()](auto routine, Index first, auto... rest) {
      CHECKED(routine(solver_, params_, job(), uplo_, n_, type, a_ + first * n_ * n_, n_, real,
                      w + first * n_, type, rest...));
    };
    return with_workspace(
        [&](auto... sizes) { call(cusolverDnXsyevBatched_bufferSize, 0, sizes..., piece); },
        [this, call, piece, infos = new_infos()](auto... work) {
          for (Index first = 0; first < members_; first += piece) {
            call(cusolverDnXsyevBatched, first, work..., infos + first,
                 std::min(piece, members_ - first));
          }
        });
#endif
  }

  Action syevj_batched() {
    syevjInfo_t defaults = nullptr;
    CHECKED(cusolverDnCreateSyevjInfo(&defaults));
    buffers_.emplace_back(defaults, cusolverDnDestroySyevjInfo);
    const auto call = [this, defaults, w = eigenvalues()](auto routine, auto... rest) {
      CHECKED(routine(solver_, job(), uplo_, n_, a_, n_, w, rest..., defaults, members_));
    };
    return with_work_array<T>(
        [&](int* length) {
          call(CUSOLVER_EITHER(T, syevjBatched_bufferSize, heevjBatched_bufferSize), length);
        },
        [call, infos = new_infos()](auto... work) {
          call(CUSOLVER_EITHER(T, syevjBatched, heevjBatched), work..., infos);
        });
  }

  Native* matrix(const char* name) const { return native(problem_.work(name).data()); }

  template <class U>
  U* on_device(const auto& size_or_values) {
    const DeviceArray<U> array(size_or_values);
    buffers_.push_back(array.buffer());
    return array.data();
  }

  Native** list(const char* name) {
    std::vector<Native*> members(members_);
    for (int i = 0; i < members_; ++i) {
      members[i] = reinterpret_cast<Native*>(problem_.member(problem_.array(name), i).address());
    }
    return on_device<Native*>(members);
  }

  // n entries for each member, on the device and in the type that NVIDIA takes. If the problem has
  // this operand, they start as its entries, and those of the checked members go back there.
  template <class U>
  U* vector(const std::string& name) {
    if (vectors_.contains(name)) return static_cast<U*>(vectors_[name]);
    using Ours = std::conditional_t<std::is_integral_v<U>, magma_int_t, U>;
    std::vector<U> values(task_.n * problem_.members());
    if (problem_.has(name)) {
      const Array first = problem_.download(problem_.array(name));
      std::copy_n(first.as<Ours>().data(), values.size(), values.begin());
    }
    U* const data = on_device<U>(values);
    vectors_[name] = data;
    if (!problem_.has(name)) return data;
    returns_.emplace_back([this, data, name] {
      for (const Index index : problem_.sample()) {
        std::vector<U> theirs(n_);
        problem_.machine().copy(DeviceView<U>(data + index * n_, n_),
                                HostView<U>(theirs.data(), n_));
        const Array ours(problem_.array(name).type(), n_, 1);
        std::ranges::copy(theirs, ours.as<Ours>().data());
        problem_.copy(ours, problem_.member(problem_.array(name), index));
      }
    });
    return data;
  }

  int* new_info() { return infos_.emplace_back(std::vector<int>{0}).data(); }

  // One for each member. An info that the timed call leaves unwritten fails the check.
  int* new_infos() {
    int* const infos = infos_.emplace_back(task_.members).data();
    preparations_.emplace_back(
        [this, infos] { CHECKED(cudaMemset(infos, 0xff, task_.members * sizeof(int))); });
    return infos;
  }

  Problem<T>& problem_;
  const Case& task_;
  cublasHandle_t blas_ = handles().blas;
  cusolverDnHandle_t solver_ = handles().solver;
  cusolverDnParams_t params_ = handles().params;
  int m_;
  int n_;
  int columns_;
  int members_;
  cublasFillMode_t uplo_;
  Native* a_;
  bool by_jacobi_;
  bool timed_once_;
  std::vector<Action> preparations_;
  std::vector<Action> steps_;
  std::vector<Action> returns_;  // put results where the problem expects them
  std::vector<Buffer> buffers_;
  std::map<std::string, void*> vectors_;
  std::vector<DeviceArray<int>> infos_;
  int host_info_ = 0;  // some batched routines give one for the whole call
  Counters counters_;
};

}  // namespace

template <Scalar T>
std::unique_ptr<Solver<T>> make_nvidia_solver(Contender contender, Problem<T>& problem) {
  return std::make_unique<NvidiaSolver<T>>(contender, problem);
}

#define INSTANTIATE(T) \
  template std::unique_ptr<Solver<T>> make_nvidia_solver(Contender, Problem<T>&);
TEPHRA_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tephra::bench
