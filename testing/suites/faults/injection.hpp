// Makes one kind of operation fail beneath the library, and counts what the library holds.
// The linker sends the library's calls of the system and of CUDA through wrappers that ask here.
#pragma once

#include <array>
#include <atomic>
#include <ostream>

namespace tephra::test {

enum class Fault {
  memory,  // device or pinned
  queue,   // creating a stream, a cuBLAS handle or a thread
  event,   // creating one
  heap,
  copy,
  launch,  // of our kernels or cuBLAS's
  order,   // recording an event or waiting for one
  late,    // work that was accepted fails, which shows at a later wait
};

std::ostream& operator<<(std::ostream& out, Fault fault);

enum class Span { once, onward };

// While it lives, the k-th such operation on any thread fails, counting from 1.
class Injection {
 public:
  Injection(Fault fault, long k, Span span = Span::once);
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
  ~Injection();

  // What the message about the first failure must contain, or null if nothing has failed.
  const char* phrase() const;
};

// For wrappers: whether this operation is to fail.
bool strikes(Fault fault, const char* phrase);

enum class Resource { memory, stream, event, blas_handle, thread };
using Holdings = std::array<long, 5>;

void count(Resource resource, int change);
Holdings holdings();

}  // namespace tephra::test
