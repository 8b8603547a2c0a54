// Fails the k-th operation of each kind in each sparse routine, for every k until a call meets no
// fault. cuSPARSE is loaded by name, so its own calls are out of reach.
#include <functional>
#include <optional>

#include "injection.hpp"
#include "magmasparse.h"
#include "unit/api/fixture.hpp"

namespace tephra::test::sparse_faults {
namespace {

// Its operands are on the host, so that each routine also makes and frees copies on the device.
class SparseFaults : public testing::Test {
 protected:
  using Vector = std::vector<double>;

  SparseFaults() {
    magma_hold_errors();
    magma_dcsrset(3, 3, row_.data(), col_.data(), val_.data(), &a_, nullptr);
    magma_dvset(3, 1, rhs_.data(), &b_, nullptr);
    magma_dvset(3, 1, result_.data(), &x_, nullptr);
  }
  ~SparseFaults() override { magma_release_errors(); }

  // A call that succeeds must leave `expected` in x, which starts as zeros.
  void sweep(const std::function<magma_int_t()>& call, const Vector& expected) {
    const auto attempt = [&] {
      std::ranges::fill(result_, 0);
      return call();
    };
    const auto expect_right = [&](magma_int_t code) {
      ASSERT_EQ(code, 0) << magma_last_error();
      for (int i = 0; i < 3; ++i) EXPECT_NEAR(result_[i], expected[i], 1e-8);
    };
    expect_right(attempt());
    const Holdings closed = restart();
    for (const Fault fault : {Fault::memory, Fault::copy, Fault::launch, Fault::order}) {
      for (long k = 1; !HasFailure(); ++k) {
        SCOPED_TRACE(testing::Message() << fault << " fault " << k);
        std::optional<Injection> injection(std::in_place, fault, k);
        const magma_int_t code = attempt();
        const char* const phrase = injection->phrase();
        injection.reset();
        // Only an allocation is tried again.
        if (phrase == nullptr || (code == 0 && fault == Fault::memory)) {
          expect_right(code);
        } else {
          const bool is_shortage = code == MAGMA_ERR_DEVICE_ALLOC || code == MAGMA_ERR_HOST_ALLOC;
          EXPECT_TRUE(fault == Fault::memory ? is_shortage : code == MAGMA_ERR_UNKNOWN) << code;
          EXPECT_TRUE(mentions(magma_last_error(), {"magma_d", phrase}));
        }
        if (phrase == nullptr) break;
      }
      expect_right(attempt());
      EXPECT_EQ(restart(), closed) << fault;
    }
  }

  Holdings restart() {
    library_.reset();
    const Holdings closed = holdings();
    library_.emplace();
    return closed;
  }

  std::optional<Initialized> library_{std::in_place};
  std::vector<int> row_{0, 2, 5, 7};
  std::vector<int> col_{0, 1, 0, 1, 2, 1, 2};
  Vector val_{2, -1, -1, 2, -1, -1, 2};
  Vector rhs_{0, 0, 4};
  Vector result_{0, 0, 0};
  magma_d_matrix a_{}, b_{}, x_{};
};

TEST_F(SparseFaults, CopiesAndProductsExplainEachFaultAndLeakNothing) {
  sweep(
      [&] {
        magma_d_matrix moved{};
        magma_d_matrix borrowed{};
        magma_d_matrix flipped{};
        magma_d_matrix listed{};
        magma_int_t code = magma_dmtransfer(a_, &moved, Magma_CPU, Magma_DEV, nullptr);
        if (code == 0)
          code = magma_dcsrset(3, 3, moved.row, moved.col, moved.val, &borrowed, nullptr);
        if (code == 0) code = magma_dmtranspose(borrowed, &flipped, nullptr);
        if (code == 0) code = magma_dmconvert(flipped, &listed, Magma_CSR, Magma_COO, nullptr);
        if (code == 0) code = magma_d_spmv(1, listed, b_, 0, x_, nullptr);
        for (magma_d_matrix* made : {&moved, &flipped, &listed}) magma_dmfree(made, nullptr);
        return code;
      },
      {0, -4, 8});
}

TEST_F(SparseFaults, SolversExplainEachFaultAndLeakNothing) {
  for (const auto& [solver, preconditioner] : {std::pair{Magma_PCG, Magma_JACOBI},
                                               {Magma_PBICGSTAB, Magma_VBJACOBI},
                                               {Magma_PGMRES, Magma_ICC},
                                               {Magma_PIDR, Magma_ILU}}) {
    SCOPED_TRACE(solver);
    magma_dopts options{};
    options.solver_par.solver = solver;
    options.precond_par.solver = preconditioner;
    magma_dsolverinfo_init(&options.solver_par, &options.precond_par, nullptr);
    sweep([&] { return magma_d_solver(a_, b_, &x_, &options, nullptr); }, {1, 2, 3});
  }
}

}  // namespace
}  // namespace tephra::test::sparse_faults
