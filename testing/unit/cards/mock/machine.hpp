// A made-up machine with several cards, behind the functions of the CUDA runtime and cuBLAS. A
// program that links the mock before those libraries gets it in their place.
//
// Copies move real bytes, but kernels and cuBLAS compute nothing. So the mock can show that calls
// obey CUDA's rules, and says nothing about results, ordering or speed.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <string>
#include <vector>

namespace tephra::mock {

struct Card {
  int architecture = 90;
  int multiprocessors = 132;
  int shared_bytes = 227 << 10;  // the most that a block may opt in to
  int cluster_blocks = 16;
  bool has_code = true;  // the library was built for it
  bool is_busy = false;  // another process has it to itself
  bool has_peer_access = true;
  bool has_concurrent_managed_access = true;
};

// Replaces the machine, and takes the calling thread back to card 0 without a context.
void install(const std::vector<Card>& cards);

// Each broken rule of CUDA's since then.
std::vector<std::string> violations();

std::vector<int> cards_with_context();

// Streams, events, cuBLAS handles and allocations that nobody has destroyed.
int live_objects();

// What cudaDeviceReset does: the card's context goes, with its handles, memory and attributes.
void reset_card(int card);

CUcontext create_green_context(int card, int multiprocessors);
void destroy_green_context(CUcontext context);
void set_current_context(CUcontext context);
CUcontext current_context();

enum class Launch { plain, cooperative, cluster };

struct LaunchRecord {
  Launch kind;
  int card;
  CUcontext context;
  bool was_refused;
};

// Returns the launches since the last call.
std::vector<LaunchRecord> take_launches();

// From now on, launches of this kind fail with `error` if they have more blocks than `most`.
void refuse(Launch kind, cudaError_t error, int most = 0);

// From now on, some other thread is capturing a stream in CUDA's global mode.
enum class CapturedStream { non_blocking, blocking };
void begin_capture_elsewhere(CapturedStream stream);

// Without concurrent access the host faults on it from a launch until the next wait for a stream.
void* allocate_managed(std::size_t bytes);

}  // namespace tephra::mock
