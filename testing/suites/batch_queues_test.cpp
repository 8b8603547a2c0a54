// The calls never wait, threads can share a queue, and a CUDA graph can hold them.
#include <latch>
#include <thread>

#include "suites/batches.hpp"
#include "suites/gate.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::suites {
namespace {

std::shared_ptr<magma_queue> owned(magma_queue_t queue) {
  return {queue, [](magma_queue_t handle) { magma_queue_destroy(handle); }};
}

std::shared_ptr<magma_queue> new_queue() {
  magma_queue_t queue = nullptr;
  EXPECT_EQ(magma_queue_create(test::current_device(), &queue), 0);
  return owned(queue);
}

using Queues = Batched;

TEST_F(Queues, ACallReturnsWhileItsQueueIsHeldUp) {
  const auto own = new_queue();
  for (const MemberShape& shape : size_classes()) {
    for (Case& c : draw_cases(shape, 3)) {
      if (c.entry().waits_for_sizes()) continue;
      magma_queue_t queue = one_in(3) ? nullptr : own.get();
      c.layout.pinned = true;
      Problem problem = run(c, queue);  // CUDA waits when it first loads a kernel
      problem.load();
      {
        const Gate gate(queue);
        problem.run(queue);
        ASSERT_TRUE(Gate::holds()) << c;
        if (problem.operands().back().form().is_batched) {
          EXPECT_NE(*static_cast<magma_int_t*>(problem.places().at("info").address), 0)
              << "it overtook the gate: " << c;
        }
      }
      problem.fetch(queue);
      EXPECT_TRUE(is_right(problem)) << c;
    }
  }
}

TEST_F(Queues, SetPointerReturnsWhileItsQueueIsHeldUp) {
  const auto queue = new_queue();
  const test::PinnedArray slot({0});
  auto** const list = reinterpret_cast<double**>(slot.data());
  magma_dset_pointer(list, nullptr, 1, 0, 0, 0, 1, queue.get());
  ASSERT_EQ(magma_queue_sync(queue.get()), 0);
  {
    const Gate gate(queue.get());
    magma_dset_pointer(list, slot.data(), 1, 0, 0, 0, 1, queue.get());
    EXPECT_TRUE(Gate::holds());
    EXPECT_EQ(*list, nullptr);
  }
  EXPECT_EQ(*list, slot.data());
}

TEST_F(Queues, ThreadsShareOneOrHaveTheirOwn) {
  enum class Sharing { null_queue, one_queue, none };
  constexpr int kThreads = 4;
  apply_settings(draw_cases({5, 5, 6, on_gpu() ? 0 : 4}, 9).front());
  const auto shared = new_queue();
  for (const Sharing sharing : {Sharing::null_queue, Sharing::one_queue, Sharing::none}) {
    std::latch loaded(kThreads);
    const auto work = [&](const std::vector<Case>& cases) {
      const auto own = sharing == Sharing::none ? new_queue() : shared;
      magma_queue_t queue = sharing == Sharing::null_queue ? nullptr : own.get();
      std::vector<Problem> problems;
      problems.reserve(cases.size());
      for (const Case& c : cases) problems.emplace_back(c.call, c.layout, c.inputs).load();
      loaded.arrive_and_wait();
      for (Problem& problem : problems) problem.run(queue);
      for (std::size_t i = 0; i < cases.size(); ++i) {
        problems[i].fetch(queue);
        EXPECT_TRUE(is_right(problems[i])) << cases[i];
      }
    };
    std::array<std::jthread, kThreads> threads;
    for (int thread = 0; thread < kThreads; ++thread) {
      const Index n = 5 + Index{thread} * (on_gpu() ? 45 : 3);
      threads.at(thread) = std::jthread(work, draw_cases({n, n, 6}, 9));
    }
  }
}

#ifdef MAGMA_HAVE_CUDA
class Graphs : public Batched {
 protected:
  void SetUp() override {
    if (!on_gpu()) GTEST_SKIP() << "needs the CUDA back end";
  }

  static void expect_replays(Case c, magma_queue_t queue) {
    if (c.entry().waits_for_sizes()) return;
    SCOPED_TRACE(testing::Message() << c);
    Problem problem = run(c, queue);
    problem.load();

    cudaStream_t stream = magma_queue_get_cuda_stream(queue);
    const auto capture = [&] {
      cudaGraph_t graph = nullptr;
      EXPECT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
      EXPECT_EQ(problem.attempt(problem.arguments(queue)).returned, 0) << magma_last_error();
      EXPECT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
      return graph;
    };
    cudaGraph_t graph = capture();
    problem.fetch(queue);
    EXPECT_TRUE(problem.is_untouched());

    cudaGraphExec_t replay = nullptr;
    ASSERT_EQ(cudaGraphInstantiateWithFlags(&replay, graph, 0), cudaSuccess);
    for (int turn = 0; turn < 2; ++turn) {
      c.inputs.first.matrix.seed += 10;
      c.inputs.first.rhs_seed += 10;
      problem.generate(c.inputs);
      problem.load();
      // An info on the host is written by the call, and not by its graph.
      if (c.entry().takes("info")) {
        EXPECT_EQ(cudaGraphDestroy(capture()), cudaSuccess);
      }
      EXPECT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
      problem.fetch(queue);
      EXPECT_TRUE(is_right(problem));
    }
    EXPECT_EQ(cudaGraphExecDestroy(replay), cudaSuccess);
    EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
  }

  void expect_all_replay(magma_queue_t queue) {
    for (const MemberShape& shape : size_classes()) {
      for (const Case& c : draw_cases(shape, 3)) expect_replays(c, queue);
    }
  }
};

TEST_F(Graphs, ReplayCallsOnAQueueOfTheLibrary) { expect_all_replay(new_queue().get()); }

TEST_F(Graphs, ReplayBatchesOfBlas) {
  const auto queue = new_queue();
  for (const Entry* entry :
       entries_where([](const Entry& e) { return is_blas(e) && e.takes("batchCount"); })) {
    for (const double alpha : {2.0, 0.0}) {
      Case c{.call = call_of(*entry, entry->nearest('d'), 9, 8), .layout = {}};
      c.call.alpha = alpha;
      c.call.batch = 50;
      expect_replays(c, queue.get());
    }
  }
}

TEST_F(Graphs, ReplayCallsOnABorrowedStream) {
  cudaStream_t stream = nullptr;
  ASSERT_EQ(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), cudaSuccess);
  magma_queue_t queue = nullptr;
  ASSERT_EQ(magma_queue_create_from_cuda(test::current_device(), stream, nullptr, nullptr, &queue),
            0);
  expect_all_replay(owned(queue).get());
  EXPECT_EQ(cudaStreamDestroy(stream), cudaSuccess);
}

TEST_F(Graphs, ReplaySetPointer) {
  const auto queue = new_queue();
  const test::PinnedArray slot({0});
  auto** const list = reinterpret_cast<double**>(slot.data());
  magma_dset_pointer(list, nullptr, 1, 0, 0, 0, 1, queue.get());
  cudaStream_t stream = magma_queue_get_cuda_stream(queue.get());
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  ASSERT_EQ(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal), cudaSuccess);
  magma_dset_pointer(list, slot.data(), 1, 0, 0, 0, 1, queue.get());
  ASSERT_EQ(cudaStreamEndCapture(stream, &graph), cudaSuccess);
  ASSERT_EQ(cudaGraphInstantiateWithFlags(&replay, graph, 0), cudaSuccess);
  EXPECT_EQ(magma_queue_sync(queue.get()), 0);
  EXPECT_EQ(*list, nullptr);
  EXPECT_EQ(cudaGraphLaunch(replay, stream), cudaSuccess);
  EXPECT_EQ(magma_queue_sync(queue.get()), 0);
  EXPECT_EQ(*list, slot.data());
  EXPECT_EQ(cudaGraphExecDestroy(replay), cudaSuccess);
  EXPECT_EQ(cudaGraphDestroy(graph), cudaSuccess);
}
#endif

}  // namespace
}  // namespace tephra::suites
