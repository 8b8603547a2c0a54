// The CUDA context that a device works in: the primary one of its card, or one that the program
// made, such as a green context. The program may destroy either while we hold handles in it.
#pragma once

#include <memory>

#include "backend/cuda/driver_api.hpp"

namespace tephra::cuda {

class CardContext {
 public:
  // The primary context, which cudaInitDevice must have created. The thread's state is left alone.
  explicit CardContext(int ordinal);

  // The context that is current.
  struct Callers {};
  CardContext(int ordinal, Callers tag);

  CardContext(const CardContext&) = delete;
  CardContext& operator=(const CardContext&) = delete;
  ~CardContext();

  const DriverApi& driver() const { return driver_; }
  int ordinal() const { return ordinal_; }
  CUcontext handle() const { return handle_; }
  bool is_primary() const { return is_primary_; }

  // False after cudaDeviceReset or the context's destruction, and in the child of a fork.
  bool is_alive() const noexcept;
  void require_alive() const;

  // The live context in which this one's memory can be freed, or null if that memory is gone. A
  // green context's memory belongs to the primary one, and outlives it.
  const CardContext* memory_owner() const noexcept;

  // How many multiprocessors a launch can count on, of those that the card has.
  int multiprocessors(int of_card) const;

 private:
  const DriverApi& driver_ = driver_api();
  int ordinal_;
  bool is_primary_;
  CUcontext handle_ = nullptr;
  unsigned long long id_ = 0;  // a new context may get an old one's handle, but never its id

  // For a green context. CUDA promises that its streams report its destruction.
  std::unique_ptr<CardContext> primary_;
  CUstream witness_ = nullptr;
};

// Null if the thread has none yet.
CUcontext current_context();

// Whether the thread's current context is a live one that the program made.
bool is_in_callers_context();

}  // namespace tephra::cuda
