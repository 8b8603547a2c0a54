// A queue's cuSPARSE handle, for programs and the sparse routines. cuSPARSE is large, so it is
// loaded when a handle is first needed. No CUDA header is needed to include this.
#pragma once

#include <mutex>

#include "runtime/queue.hpp"

struct cusparseContext;

namespace tephra::cuda {

// The queue's card must be current for `bound_to` and for the destructor.
class SparseHandle {
 public:
  SparseHandle() = default;
  SparseHandle(const SparseHandle&) = delete;
  SparseHandle& operator=(const SparseHandle&) = delete;
  ~SparseHandle();

  // Before any use. The handle is never freed, and a null one is replaced.
  void borrow(cusparseContext* handle) { handle_ = handle; }

  cusparseContext* bound_to(void* stream);

 private:
  std::mutex mutex_;  // threads share the default queue
  cusparseContext* handle_ = nullptr;
  int (*destroy_)(cusparseContext*) = nullptr;  // unless the handle is borrowed
};

// On a queue of another back end, the first does nothing and the second returns null.
void borrow_sparse_handle(Queue& queue, cusparseContext* handle);
cusparseContext* sparse_handle(Queue& queue);

}  // namespace tephra::cuda
