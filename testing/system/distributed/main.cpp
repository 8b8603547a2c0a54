// Runs the tests on each of four ranks. MAGMA_DEVICES picks the back end.
#include <iostream>

#include "system/distributed/problem.hpp"

namespace tephra::test {

std::function<void(const void*)> after_tile;
int scalapack_calls = 0;

int world_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void* find_routine(Server server, char precision, const char* stem) {
  Dl_info library{};
  dladdr(reinterpret_cast<void*>(scalapack::chk1mat_), &library);
  static void* const usual = dlopen(library.dli_fname, RTLD_LAZY);
  const std::string name = std::string{'p', precision} + stem + '_';
  return dlsym(server == Server::scalapack ? usual : RTLD_DEFAULT, name.c_str());
}

}  // namespace tephra::test

using namespace tephra::test;
using tephra::scalapack::In;

#define TEPHRA_WATCH(x)                                                                      \
  void tephra::scalapack::p##x##gemr2d_(In m, In n, const void* a, In ia, In ja,             \
                                        const Descriptor* desca, void* b, In ib, In jb,      \
                                        const Descriptor* descb, In context) {               \
    reinterpret_cast<Gemr2d*>(dlsym(RTLD_NEXT, __func__))(m, n, a, ia, ja, desca, b, ib, jb, \
                                                          descb, context);                   \
    after_tile(a);                                                                           \
  }
TEPHRA_WATCH(s)
TEPHRA_WATCH(d)
TEPHRA_WATCH(z)

// Each of ScaLAPACK's factorizations starts with this check.
extern "C" void pchk1mat_(In m, In m_position, In n, In n_position, In ia, In ja, In desca,
                          In desca_position, In extras, In values, In positions, int* info) {
  ++scalapack_calls;
  reinterpret_cast<decltype(pchk1mat_)*>(dlsym(RTLD_NEXT, __func__))(
      m, m_position, n, n_position, ia, ja, desca, desca_position, extras, values, positions, info);
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  int ranks = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  if (ranks != kRanks) {
    std::cerr << "Start it with mpirun -n " << kRanks << '\n';
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
  }
  const int crossover = world_rank() == kRanks - 1 ? kLastRanksCrossover : kCrossover;
  setenv("MAGMA_LAPACK_MIN_N", std::to_string(crossover).c_str(), 1);
  int world = 0;
  const int default_context = 0;
  tephra::scalapack::blacs_get_(&default_context, &default_context, &world);  // starts the BLACS

  GTEST_FLAG_SET(brief, world_rank() != 0);
  testing::InitGoogleTest(&argc, argv);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
