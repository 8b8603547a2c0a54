#include "backend/cuda/cusparse.hpp"

#include <dlfcn.h>

#include "backend/cuda/cuda_queue.hpp"
#include "core/error.hpp"

namespace tephra::cuda {
namespace {

// These are spelled out so that a toolkit without cuSPARSE can build the library.
constexpr const char* kSparseLibrary = "libcusparse.so.12";  // in CUDA 12 and 13
constexpr int kSparseAllocFailed = 2;

struct Cusparse {
  Cusparse() {
    // It stays loaded, since its handles may outlive magma_finalize.
    void* const library = dlopen(kSparseLibrary, RTLD_LAZY);
    const auto find = [library]<class Routine>(Routine*& routine, const char* name) {
      routine = library != nullptr ? reinterpret_cast<Routine*>(dlsym(library, name)) : nullptr;
      if (routine != nullptr) return;
      throw Error(Status::not_found, "cannot load cuSPARSE: ", dlerror(),
                  "; install it, or add its folder to LD_LIBRARY_PATH");
    };
    find(create, "cusparseCreate");
    find(destroy, "cusparseDestroy");
    find(get_stream, "cusparseGetStream");
    find(set_stream, "cusparseSetStream");
    find(describe, "cusparseGetErrorString");
  }

  void check(int status, const char* operation) const {
    if (status == 0) return;
    throw Error(status == kSparseAllocFailed ? Status::device_alloc : Status::unknown, operation,
                " failed: ", describe(status));
  }

  int (*create)(cusparseContext**) = nullptr;
  int (*destroy)(cusparseContext*) = nullptr;
  int (*get_stream)(cusparseContext*, cudaStream_t*) = nullptr;
  int (*set_stream)(cusparseContext*, cudaStream_t) = nullptr;
  const char* (*describe)(int) = nullptr;
};

// A load that fails is tried again at the next call.
const Cusparse& cusparse() {
  static const Cusparse loaded;
  return loaded;
}

}  // namespace

SparseHandle::~SparseHandle() {
  if (destroy_ != nullptr) destroy_(handle_);
}

cusparseContext* SparseHandle::bound_to(void* stream) {
  const Cusparse& library = cusparse();
  const std::scoped_lock lock(mutex_);
  if (handle_ == nullptr) {
    cusparseContext* created = nullptr;
    library.check(library.create(&created), "cusparseCreate");
    handle_ = created;
    destroy_ = library.destroy;
  }
  // Another thread may be using the handle, so it is changed only if it must be.
  cudaStream_t bound = nullptr;
  library.check(library.get_stream(handle_, &bound), "cusparseGetStream");
  if (bound != stream) {
    library.check(library.set_stream(handle_, static_cast<cudaStream_t>(stream)),
                  "cusparseSetStream");
  }
  return handle_;
}

void borrow_sparse_handle(Queue& queue, cusparseContext* handle) {
  if (auto* on_card = dynamic_cast<CudaQueue*>(&queue)) on_card->sparse().borrow(handle);
}

cusparseContext* sparse_handle(Queue& queue) {
  auto* on_card = dynamic_cast<CudaQueue*>(&queue);
  if (on_card == nullptr) return nullptr;
  const CurrentCard card = on_card->select();
  return on_card->sparse().bound_to(on_card->stream().handle());
}

}  // namespace tephra::cuda
