// Machines with several cards, not all of which can be used.
#include <thread>

#include "fixture.hpp"

extern "C" magma_int_t magma_private_init_rank(int rank_on_node);

namespace tephra::test {
namespace {

using SeveralCards = OnMock;
using Cards = std::vector<int>;

int card_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  EXPECT_EQ(cudaPointerGetAttributes(&attributes, pointer), cudaSuccess);
  return attributes.device;
}

TEST_F(SeveralCards, ArraysLandOnTheCardOfTheLatestQueue) {
  mock::install({kHopper, kHopper, kTuring});
  const Initialized library;
  for (const magma_device_t card : {0, 1, 2}) {
    magma_queue_t queue = nullptr;
    ASSERT_EQ(magma_queue_create(card, &queue), MAGMA_SUCCESS);
    const Zeros a = device_zeros(8, 16);
    EXPECT_EQ(card_of(a.get()), card);
    magma_hold_errors();
    magma_dgemm(MagmaNoTrans, MagmaNoTrans, 8, 8, 8, 1, a.get(), 8, a.get(), 8, 0, a.get() + 64, 8,
                queue);
    EXPECT_EQ(magma_release_errors(), MAGMA_SUCCESS) << magma_last_error();
    magma_queue_destroy(queue);
  }
}

TEST_F(SeveralCards, OfDifferentKindsShareAFactorizationWithAndWithoutPeerAccess) {
  for (const bool has_peer_access : {true, false}) {
    mock::install({kHopper, kTuring, {.has_peer_access = has_peer_access}});
    const Initialized library;
    constexpr magma_int_t n = 1100;
    std::vector<double> a(std::size_t{n} * n);
    std::vector<double> tau(n);
    std::vector<double> work(n);
    std::vector<magma_int_t> pivots(n);
    magma_int_t info = 0;
    EXPECT_EQ(magma_dgetrf_m(3, n, n, a.data(), n, pivots.data(), &info), 0);
    EXPECT_EQ(magma_dpotrf_m(3, MagmaLower, n, a.data(), n, &info), 0);
    EXPECT_EQ(magma_dgeqrf_m(3, n, n, a.data(), n, tau.data(), work.data(), n, &info), 0);
    EXPECT_EQ(cards_that_launched(), (Cards{0, 1, 2}));
    EXPECT_EQ(current_device(), 0);
    EXPECT_EQ(mock::violations(), std::vector<std::string>{});
  }
}

TEST_F(SeveralCards, ShareTheVectorsOfAGeneralizedEigenproblem) {
  for (const bool has_peer_access : {true, false}) {
    mock::install({kHopper, kTuring, {.has_peer_access = has_peer_access}});
    const Initialized library;
    constexpr magma_int_t n = 2100;
    std::vector<double> a(std::size_t{n} * n);
    std::vector<double> b(a.size());
    std::vector<double> w(n);
    magma_int_t info = 0;
    EXPECT_EQ(magma_dsygvd_m(3, 1, MagmaVec, MagmaLower, n, a.data(), n, b.data(), n, w.data(),
                             nullptr, 0, nullptr, 0, &info),
              0);
    EXPECT_EQ(cards_that_launched(), (Cards{0, 1, 2}));
    EXPECT_EQ(current_device(), 0);
    EXPECT_EQ(mock::violations(), std::vector<std::string>{});
  }
}

TEST_F(SeveralCards, AnArrayOnAnotherCardIsRefused) {
  mock::install({kHopper, kHopper});
  const Initialized library;
  const Zeros a = device_zeros(8, 8);
  magma_setdevice(1);
  magma_int_t info = 0;
  EXPECT_REPORTS(magma_dpotrf_gpu(MagmaLower, 8, a.get(), 8, &info), -115, "cannot reach");
}

// Peer access makes this legal, but the mock is stricter: our kernels keep to their own card.
TEST_F(SeveralCards, TheMockNoticesAKernelOnAnotherCardsMemory) {
  mock::install({kHopper, kHopper});
  {
    const Initialized library;
    const Zeros a = device_zeros(8, 8);
    magma_setdevice(1);
    ASSERT_EQ(cudaDeviceEnablePeerAccess(0, 0), cudaSuccess);
    magma_int_t info = 0;
    EXPECT_REPORTS(magma_dpotrf_gpu(MagmaLower, 8, a.get(), 8, &info), -116, "illegal memory");
  }
  EXPECT_EQ(mock::violations(),
            std::vector<std::string>{"a launch touches the memory of another card"});
  mock::install({kHopper});
}

struct Unusable {
  const char* name;
  mock::Card card;
  const char* cause;
};

class BesideAnUnusableCard : public OnMock, public testing::WithParamInterface<Unusable> {};

TEST_P(BesideAnUnusableCard, TheFirstWorksAndTheOtherIsReportedWhenAskedFor) {
  mock::install({kHopper, GetParam().card});
  const Initialized library;
  expect_all_to_factor(300, 300);
  EXPECT_EQ(mock::cards_with_context(), Cards{0});

  magma_queue_t queue = nullptr;
  EXPECT_REPORTS(magma_setdevice(1), -103, "cuda:1", GetParam().cause);
  EXPECT_REPORTS(magma_queue_create(1, &queue), -103, "cuda:1", GetParam().cause);
  const Setting gpus("MAGMA_NUM_GPUS", "2");
  EXPECT_REPORTS(lu_of_host_matrix(), -103, "cuda:1", GetParam().cause);
  EXPECT_EQ(lu_on_device(300, 300), 0);
  EXPECT_EQ(cards_that_launched(), Cards{0});
}

TEST_P(BesideAnUnusableCard, TheSecondTakesThePlaceOfTheFirst) {
  mock::install({GetParam().card, kHopper});
  EXPECT_REPORTS(magma_init(), 0, "using device 1 in place of device 0", GetParam().cause);
  expect_all_to_factor(300, 300);
  std::thread([] { EXPECT_EQ(lu_of_host_matrix(), 0); }).join();
  EXPECT_EQ(current_device(), 1);
  EXPECT_REPORTS(magma_setdevice(0), -103, "cuda:0", GetParam().cause);
  EXPECT_EQ(cards_that_launched(), Cards{1});
  EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
}

TEST_P(BesideAnUnusableCard, InitFailsIfThatCardAloneIsSelected) {
  mock::install({kHopper, GetParam().card});
  devices_.set("cuda:1");
  EXPECT_REPORTS(magma_init(), -103, "cuda:1", GetParam().cause);
}

INSTANTIATE_TEST_SUITE_P(
    , BesideAnUnusableCard,
    testing::Values(Unusable{"Old", {.architecture = 61, .has_code = false}, "sm_75 or later"},
                    Unusable{"NoCode", {.architecture = 86, .has_code = false}, "GPU_TARGET=sm_86"},
                    Unusable{"Busy", {.architecture = 80, .is_busy = true}, "is busy"}),
    [](const auto& test) { return test.param.name; });

TEST_F(SeveralCards, ARankMakesAContextOnlyOnItsOwn) {
  for (const int rank : {0, 1, 2, 5}) {
    mock::install({kHopper, kHopper, kTuring});
    ASSERT_EQ(magma_private_init_rank(rank), MAGMA_SUCCESS);
    EXPECT_EQ(lu_of_host_matrix(), 0);
    EXPECT_EQ(magma_finalize(), MAGMA_SUCCESS);
    EXPECT_EQ(mock::cards_with_context(), Cards{rank % 3});
    EXPECT_EQ(mock::violations(), std::vector<std::string>{});
  }
}

TEST_F(SeveralCards, NoThreadMakesAContextOnACardThatIsNotSelected) {
  mock::install({kHopper, kHopper});
  devices_.set("cuda:1");
  Zeros kept(nullptr, magma_free);
  {
    const Initialized library;
    kept = device_zeros(8, 8);
    EXPECT_EQ(lu_of_host_matrix(), 0);
    std::thread([] { expect_all_to_factor(300, 300); }).join();
  }
  std::thread([&] { kept.reset(); }).join();
  EXPECT_EQ(mock::cards_with_context(), Cards{1});
  EXPECT_EQ(mock::current_context(), nullptr);
  EXPECT_EQ(mock::live_objects(), 0);
}

}  // namespace
}  // namespace tephra::test
