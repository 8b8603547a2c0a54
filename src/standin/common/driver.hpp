// NVIDIA's driver, asked directly so that a machine without a GPU never loads CUDA's libraries.
#pragma once

namespace tephra::standin {

class Driver {
 public:
  Driver();

  // Why there is no GPU, as far as is known yet, or null. A GPU that is there but broken is left
  // for magma_init to explain.
  const char* absence() const { return absence_; }

  // Does the slow part of magma_init, which needs none of Tephra's libraries.
  void start();

 private:
  void* handle_ = nullptr;
  const char* absence_ = nullptr;
};

// Gives a program that uses CUDA itself its current card back at the end of a scope.
class CallersCard {
 public:
  CallersCard();
  CallersCard(const CallersCard&) = delete;
  CallersCard& operator=(const CallersCard&) = delete;
  ~CallersCard();

 private:
  void* handle_;
  void* context_ = nullptr;
};

}  // namespace tephra::standin
