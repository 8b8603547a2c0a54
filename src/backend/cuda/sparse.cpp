// Sparse products and triangular solves by cuSPARSE, and the launch of the Krylov solvers' kernel.
#include "kernels/sparse.hpp"

#include <library_types.h>

#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/cusparse_api.hpp"
#include "backend/cuda/families.hpp"
#include "magmablas/sparse/sparse.hpp"

namespace tephra::cuda {
namespace {

// Has a queue's handle to itself, with scalars on the host. A program may have chosen otherwise.
class HeldSparseHandle {
 public:
  explicit HeldSparseHandle(CudaQueue& queue)
      : card_(queue.select()),
        lock_(queue.lock_blas()),
        api_(cusparse()),
        handle_(queue.sparse().bound_to(queue.stream().handle())) {
    api_.check(api_.get_pointer_mode(handle_, &mode_), "cusparseGetPointerMode");
    api_.check(api_.set_pointer_mode(handle_, Cusparse::kHostPointers), "cusparseSetPointerMode");
  }
  HeldSparseHandle(const HeldSparseHandle&) = delete;
  HeldSparseHandle& operator=(const HeldSparseHandle&) = delete;
  ~HeldSparseHandle() { api_.set_pointer_mode(handle_, mode_); }

  Cusparse::Handle handle() const { return handle_; }

 private:
  CurrentCard card_;
  std::unique_lock<std::mutex> lock_;
  const Cusparse& api_;
  Cusparse::Handle handle_;
  int mode_ = Cusparse::kHostPointers;
};

template <Scalar T>
class CudaSparsePlan final : public SparseKernels<T>::Plan {
 public:
  CudaSparsePlan(CudaQueue& queue, SparseAction action, const CsrView<T>& a)
      : queue_(queue), api_(cusparse()), action_(action), a_(a) {}

  void apply(T alpha, DeviceView<const T> x, T beta, DeviceView<T> y) override {
    const HeldSparseHandle held(queue_);
    alignas(16) const T scalars[] = {alpha, beta};  // as CUDA's complex types are
    if (!matrix_) {
      make(matrix_, "cusparseCreateCsr", api_.create_csr, a_.rows, a_.cols, a_.entries, a_.offsets,
           a_.columns, a_.values, Cusparse::kIndex32, Cusparse::kIndex32, Cusparse::kBaseZero,
           kType);
    }
    if (y.cols() > 1) return multiply_block(held.handle(), scalars, x, y);
    if (!buffer_) prepare(held.handle(), scalars, x.data(), y.data());
    api_.check(api_.set_values(x_.get(), x.data()), "cusparseDnVecSetValues");
    api_.check(api_.set_values(y_.get(), y.data()), "cusparseDnVecSetValues");
    if (action_ == SparseAction::multiply) {
      api_.check(multiply(api_.product, held.handle(), scalars, buffer_.get()), "cusparseSpMV");
    } else {
      api_.check(solve(api_.solve, held.handle(), scalars), "cusparseSpSV_solve");
    }
  }

 private:
  using Descriptor = std::unique_ptr<void, int (*)(void*)>;

  static constexpr int kType = by_scalar<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);

  template <class Create, class... Arguments>
  void make(Descriptor& descriptor, const char* name, Create create, Arguments... arguments) {
    void* made = nullptr;
    api_.check(create(&made, arguments...), name);
    descriptor.reset(made);
  }

  template <class Routine, class Last>
  int multiply(Routine routine, Cusparse::Handle handle, const T* scalars, Last last) {
    return routine(handle, Cusparse::kNoTranspose, scalars, matrix_.get(), x_.get(), scalars + 1,
                   y_.get(), kType, Cusparse::kRepeatableProduct, last);
  }

  template <class Routine, class... Last>
  int solve(Routine routine, Cusparse::Handle handle, const T* scalars, Last... last) {
    return routine(handle, Cusparse::kNoTranspose, scalars, matrix_.get(), x_.get(), y_.get(),
                   kType, Cusparse::kDefaultSolve, analysis_.get(), last...);
  }

  void multiply_block(Cusparse::Handle handle, const T* scalars, DeviceView<const T> x,
                      DeviceView<T> y) {
    const auto describe = [&](DeviceView<const T> block) {
      Descriptor made{nullptr, api_.destroy_block};
      make(made, "cusparseCreateDnMat", api_.create_block, block.rows(), block.cols(), block.ld(),
           block.data(), kType, Cusparse::kColumnMajor);
      return made;
    };
    const Descriptor from = describe(x);
    const Descriptor to = describe(y);
    const auto call = [&](auto routine, auto last) {
      return routine(handle, Cusparse::kNoTranspose, Cusparse::kNoTranspose, scalars, matrix_.get(),
                     from.get(), scalars + 1, to.get(), kType, Cusparse::kRepeatableBlockProduct,
                     last);
    };
    std::size_t bytes = 0;
    api_.check(call(api_.block_product_bytes, &bytes), "cusparseSpMM_bufferSize");
    const QueuedMemory buffer = queue_.allocate(std::max<std::size_t>(bytes, 1));
    api_.check(call(api_.block_product, buffer.get()), "cusparseSpMM");
  }

  void set(int attribute, int value) {
    api_.check(api_.set_attribute(matrix_.get(), attribute, &value, sizeof(value)),
               "cusparseSpMatSetAttribute");
  }

  void prepare(Cusparse::Handle handle, const T* scalars, const T* x, T* y) {
    make(x_, "cusparseCreateDnVec", api_.create_vector, a_.cols, x, kType);
    make(y_, "cusparseCreateDnVec", api_.create_vector, a_.rows, y, kType);
    std::size_t bytes = 0;
    if (action_ == SparseAction::multiply) {
      api_.check(multiply(api_.product_bytes, handle, scalars, &bytes), "cusparseSpMV_bufferSize");
    } else {
      set(Cusparse::kFillMode,
          action_ == SparseAction::solve_lower ? Cusparse::kLower : Cusparse::kUpper);
      set(Cusparse::kDiagonalType, Cusparse::kNonUnit);
      make(analysis_, "cusparseSpSV_createDescr", api_.create_analysis);
      api_.check(solve(api_.solve_bytes, handle, scalars, &bytes), "cusparseSpSV_bufferSize");
    }
    QueuedMemory buffer = queue_.allocate(std::max<std::size_t>(bytes, 1));
    if (analysis_) {
      api_.check(solve(api_.analyze, handle, scalars, buffer.get()), "cusparseSpSV_analysis");
    }
    buffer_ = std::move(buffer);
  }

  CudaQueue& queue_;
  const Cusparse& api_;
  SparseAction action_;
  CsrView<T> a_;
  QueuedMemory buffer_{nullptr, {&queue_}};  // every solve reads what the analysis left in it
  Descriptor matrix_{nullptr, api_.destroy_matrix};
  Descriptor x_{nullptr, api_.destroy_vector};
  Descriptor y_{nullptr, api_.destroy_vector};
  Descriptor analysis_{nullptr, api_.destroy_analysis};
};

template <Scalar T>
class CudaSparse final : public SparseKernels<T> {
 public:
  explicit CudaSparse(CudaQueue& queue) : SparseKernels<T>(queue), queue_(queue) {}

  std::unique_ptr<typename SparseKernels<T>::Plan> plan(SparseAction action,
                                                        const CsrView<T>& a) override {
    return std::make_unique<CudaSparsePlan<T>>(queue_, action, a);
  }

 private:
  void do_survey(const CsrPattern& a, IntsOut longest) override {
    queue_.launch(magmablas::survey, a, longest);
  }

  void do_step(const krylov::Vectors& vectors, const krylov::Step<T>& step) override {
    queue_.launch(magmablas::krylov_step<T>, vectors, step);
  }

  CudaQueue& queue_;
};

}  // namespace

void provide_sparse(CudaQueue& queue) { provide<CudaSparse>(queue); }

}  // namespace tephra::cuda
