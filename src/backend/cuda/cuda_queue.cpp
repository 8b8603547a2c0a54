#include "backend/cuda/cuda_queue.hpp"

#include "backend/cuda/cublas.hpp"
#include "backend/cuda/families.hpp"
#include "core/error.hpp"
#include "runtime/after_fork.hpp"

namespace tephra::cuda {

using magmablas::check;

namespace {

class CudaEvent final : public Event {
 public:
  CudaEvent(std::shared_ptr<const CardContext> context, Timing timing)
      : context_(std::move(context)) {
    const CurrentCard card = select();
    const unsigned flags = timing == Timing::on ? cudaEventDefault : cudaEventDisableTiming;
    check(cudaEventCreateWithFlags(&handle_, flags), "cudaEventCreateWithFlags");
  }
  CudaEvent(const CudaEvent&) = delete;
  CudaEvent& operator=(const CudaEvent&) = delete;
  ~CudaEvent() override {
    if (!context_->is_alive()) return;
    const CurrentCard card(*context_, std::nothrow);
    succeeded(cudaEventDestroy(handle_));
  }

  static cudaEvent_t handle_of(const Event& event) {
    return dynamic_cast<const CudaEvent&>(event).handle_;
  }

  double seconds_since(const Event& earlier) const override {
    const CurrentCard card = select();
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, handle_of(earlier), handle_), "cudaEventElapsedTime");
    return 1e-3 * milliseconds;
  }

 private:
  CurrentCard select() const {
    context_->require_alive();
    return CurrentCard(*context_);
  }

  void do_sync() override {
    const CurrentCard card = select();
    check(cudaEventSynchronize(handle_), "cudaEventSynchronize");
  }

  std::shared_ptr<const CardContext> context_;
  cudaEvent_t handle_ = nullptr;
};

std::string queue_name(const Device& device, const char* label) {
  return concat("cuda ", device.index(), " ", label);
}

cudaStream_t create_stream(QueueRole role) {
  cudaStream_t stream = nullptr;
  if (role == QueueRole::user) {
    check(cudaStreamCreate(&stream), "cudaStreamCreate");
    return stream;
  }
  int lowest = 0;
  int highest = 0;
  check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "cudaDeviceGetStreamPriorityRange");
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking,
                                     role == QueueRole::update ? lowest : highest),
        "cudaStreamCreateWithPriority");
  return stream;
}

// While a blocking stream is being captured, any use of the default stream fails and ruins that
// capture. Asking does not.
bool is_default_stream_barred() {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  const cudaError_t result = cudaStreamIsCapturing(nullptr, &status);
  return !succeeded(result) && result == cudaErrorStreamCaptureImplicit;
}

bool is_contiguous(Region region) {
  return region.columns == 1 || region.pitch == region.column_bytes;
}

}  // namespace

CudaQueue::CudaQueue(Device& device, const StartedCard& card, QueueRole role)
    : Queue(device, queue_name(device, name_of(role))),
      context_(card.context),
      blas_handles_(card.blas_handles),
      memory_pool_(card.memory_pool),
      copy_pitch_limit_(card.copy_pitch),
      own_stream_(create_stream(role)),
      stream_(own_stream_.get(), card.kernels),
      is_exclusive_(role == QueueRole::panel || role == QueueRole::update) {
  provide_families(*this);
  if (!is_exclusive_) return;
  // A factorization must not run out of memory once it has begun to overwrite the matrix.
  stream_.scratch();
  give_blas_a_workspace();
}

CudaQueue::CudaQueue(Device& device, const StartedCard& card, NativeHandles borrowed)
    : Queue(device, queue_name(device, borrowed.stream != nullptr ? "borrowed" : "default")),
      context_(card.context),
      blas_handles_(card.blas_handles),
      memory_pool_(card.memory_pool),
      copy_pitch_limit_(card.copy_pitch),
      stream_(static_cast<cudaStream_t>(borrowed.stream), card.kernels),
      borrowed_blas_(static_cast<cublasHandle_t>(borrowed.blas)) {
  provide_families(*this);
}

// Handles die with their context, and freeing a dead one could hit another that took its address.
CudaQueue::~CudaQueue() {
  const CardContext* const owner = context_->memory_owner();
  if (owner != context_.get()) {
    abandon(own_stream_);
    abandon(own_blas_);
    abandon(sparse_);
  }
  if (owner == nullptr) {
    abandon(blas_workspace_);
    abandon(stream_, nullptr, magmablas::Capabilities{});
    return;
  }
  closing_.emplace(*owner, std::nothrow);
  if (own_stream_) succeeded(cudaStreamSynchronize(own_stream_.get()));
}

cublasHandle_t CudaQueue::blas() {
  if (cublasHandle_t ready = ready_blas_.load(std::memory_order_acquire)) return ready;
  if (borrowed_blas_ == nullptr) return create_blas();
  // Its owner may have moved it. Setting the stream drops the owner's workspace, so look first.
  cudaStream_t bound = nullptr;
  check(cublasGetStream(borrowed_blas_, &bound), "cublasGetStream");
  if (bound != stream_.handle()) {
    check(cublasSetStream(borrowed_blas_, stream_.handle()), "cublasSetStream");
  }
  return borrowed_blas_;
}

cublasHandle_t CudaQueue::create_blas() {
  const std::scoped_lock lock(blas_creation_);
  if (own_blas_) return own_blas_.get();
  const CurrentCard card = select();
  own_blas_ = blas_handles_->take(stream_.handle());
  ready_blas_.store(own_blas_.get(), std::memory_order_release);
  return own_blas_.get();
}

// The sizes are those that cuBLAS recommends. This has to follow cublasSetStream, which undoes it.
void CudaQueue::give_blas_a_workspace() {
  const std::size_t bytes = std::size_t{device().properties().architecture >= 900 ? 32U : 4U} << 20;
  void* workspace = nullptr;
  check(cudaMalloc(&workspace, bytes), "cudaMalloc of the cuBLAS workspace");
  blas_workspace_.reset(workspace);
  check(cublasSetWorkspace(blas(), workspace, bytes), "cublasSetWorkspace");
}

NativeHandles CudaQueue::native_handles() { return {stream_.handle(), blas()}; }

void CudaQueue::do_record(Event& event) {
  context_->require_alive();
  const CurrentCard card = select();
  // After the wait, the event's last recording is complete too.
  if (stream_.handle() == nullptr && is_default_stream_barred()) return await_default_stream();
  check(cudaEventRecord(CudaEvent::handle_of(event), stream_.handle()), "cudaEventRecord");
}

void CudaQueue::do_wait(Event& event) {
  const CurrentCard card = select();
  check(cudaStreamWaitEvent(stream_.handle(), CudaEvent::handle_of(event), cudaEventWaitDefault),
        "cudaStreamWaitEvent");
}

void CudaQueue::do_sync() {
  context_->require_alive();
  if (is_idle_.load(std::memory_order_relaxed)) return;  // asking CUDA would take 1.5 microseconds
  const CurrentCard card = select();
  if (stream_.handle() == nullptr) return await_default_stream();
  check(cudaStreamSynchronize(stream_.handle()), "cudaStreamSynchronize");
  is_idle_.store(is_exclusive_, std::memory_order_relaxed);
}

void CudaQueue::do_copy(Region from, Region to) {
  const CurrentCard card = select();
  const auto size = [](Index bytes) { return static_cast<std::size_t>(bytes); };
  const auto copy_run = [&](Index column, Index bytes) {
    check(cudaMemcpyAsync(to.data + column * to.pitch, from.data + column * from.pitch, size(bytes),
                          cudaMemcpyDefault, stream_.handle()),
          "cudaMemcpyAsync");
  };
  const auto suits_2d_copy = [&](Region region) {
    return region.column_bytes <= region.pitch && region.pitch <= copy_pitch_limit_;
  };

  if (is_contiguous(from) && is_contiguous(to)) {
    copy_run(0, to.column_bytes * to.columns);
  } else if (suits_2d_copy(from) && suits_2d_copy(to)) {
    check(cudaMemcpy2DAsync(to.data, size(to.pitch), from.data, size(from.pitch),
                            size(to.column_bytes), size(to.columns), cudaMemcpyDefault,
                            stream_.handle()),
          "cudaMemcpy2DAsync");
  } else {
    for (Index column = 0; column < to.columns; ++column) copy_run(column, to.column_bytes);
  }
}

std::byte* CudaQueue::do_allocate(std::size_t bytes) {
  const CurrentCard card = select();
  return memory_pool_->allocate(bytes, stream_.handle());
}

void CudaQueue::do_release(std::byte* memory) noexcept {
  const CurrentCard card(*context_, std::nothrow);
  succeeded(cudaFreeAsync(memory, stream_.handle()));
}

void await_default_stream() {
  if (!is_default_stream_barred())
    return check(cudaStreamSynchronize(nullptr), "cudaStreamSynchronize");
  // Freeing waits for all work in the context, and unlike cudaDeviceSynchronize spares a capture.
  void* byte = nullptr;
  check(cudaMalloc(&byte, 1), "cudaMalloc");
  check(cudaFree(byte), "cudaFree");
}

std::unique_ptr<Event> create_cuda_event(std::shared_ptr<const CardContext> context,
                                         Timing timing) {
  return std::make_unique<CudaEvent>(std::move(context), timing);
}

}  // namespace tephra::cuda
