// Surveys the pattern of a CSR matrix. A thread takes a row, and any shape is fine.
#include "magmablas/device/launch.cuh"
#include "magmablas/device/reduce.cuh"
#include "magmablas/sparse/sparse.hpp"

namespace tephra::magmablas {
namespace {

constexpr int kSurveyThreads = 256;

__global__ void __launch_bounds__(kSurveyThreads) survey_kernel(CsrPattern a, int* longest) {
  await_previous_kernel();
  unsigned most = 0;
  for (Index row = Index{blockIdx.x} * kSurveyThreads + threadIdx.x; row < a.rows;
       row += Index{gridDim.x} * kSurveyThreads) {
    most = max(most, static_cast<unsigned>(a.checked_length(row)));
  }
  most = warp_max(most);
  if (lane_index() == 0) atomicMax(longest, static_cast<int>(most));
}

}  // namespace

void survey(Stream& stream, const CsrPattern& a, IntsOut longest) {
  stream.clear(longest.data(), sizeof(int));
  const Index blocks =
      std::min<Index>(ceil_div(a.rows, kSurveyThreads), 8 * stream.card().multiprocessors);
  launch<survey_kernel>("survey", stream, {blocks, kSurveyThreads}, a, longest.data());
}

}  // namespace tephra::magmablas
