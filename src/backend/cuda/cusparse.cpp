#include "backend/cuda/cusparse.hpp"

#include <dlfcn.h>

#include "backend/cuda/cuda_queue.hpp"
#include "backend/cuda/cusparse_api.hpp"
#include "core/error.hpp"

namespace tephra::cuda {

Cusparse::Cusparse() {
  // It has this name in CUDA 12 and 13. It stays loaded, since its handles may outlive
  // magma_finalize.
  void* const library = dlopen("libcusparse.so.12", RTLD_LAZY);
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
  find(get_pointer_mode, "cusparseGetPointerMode");
  find(set_pointer_mode, "cusparseSetPointerMode");
  find(describe, "cusparseGetErrorString");
  find(create_csr, "cusparseCreateCsr");
  find(set_attribute, "cusparseSpMatSetAttribute");
  find(destroy_matrix, "cusparseDestroySpMat");
  find(create_vector, "cusparseCreateDnVec");
  find(set_values, "cusparseDnVecSetValues");
  find(destroy_vector, "cusparseDestroyDnVec");
  find(product_bytes, "cusparseSpMV_bufferSize");
  find(product, "cusparseSpMV");
  find(create_block, "cusparseCreateDnMat");
  find(destroy_block, "cusparseDestroyDnMat");
  find(block_product_bytes, "cusparseSpMM_bufferSize");
  find(block_product, "cusparseSpMM");
  find(create_analysis, "cusparseSpSV_createDescr");
  find(destroy_analysis, "cusparseSpSV_destroyDescr");
  find(solve_bytes, "cusparseSpSV_bufferSize");
  find(analyze, "cusparseSpSV_analysis");
  find(solve, "cusparseSpSV_solve");
}

void Cusparse::check(int status, const char* operation) const {
  if (status == 0) return;
  throw Error(status == kAllocFailed ? Status::device_alloc : Status::unknown, operation,
              " failed: ", describe(status));
}

const Cusparse& cusparse() {
  static const Cusparse loaded;
  return loaded;
}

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
