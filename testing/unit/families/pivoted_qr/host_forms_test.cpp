// LQ, QL, and the forms of orgqr, ormqr, potri and trtri for host matrices.
#include "suites/case.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::suites {
namespace {

// The catalogue's check shares the library's reading of the format. LAPACK's own routines do not.
TEST(LqAndQl, GiveLapacksFactors) {
  for (const char* entry : {"gelqf", "geqlf"}) {
    for (const auto& [m, n] : {std::pair{45, 20}, {20, 45}, {33, 33}}) {
      for (const Index nb : {0, 8}) {
        const Case c = Case{call_of(entry, m == n ? 'd' : 'z', m, n)}.with_nb(nb).shifted(3);
        const Problem problem = run(c);
        double seconds = 0;
        const auto expected = problem.run_on_cpu(0, seconds).value_or(catalogue::Values{});
        for (const char* name : {"A", "tau"}) {
          const Array found = problem.result()[name];
          const Array wanted = expected[name];
          double error = 0;
          for (Index j = 0; j < found.cols(); ++j) {
            for (Index i = 0; i < found.rows(); ++i)
              error += std::abs(found.at(i, j) - wanted.at(i, j));
          }
          EXPECT_LT(error, 1e-10) << name << " of " << c;
        }
      }
    }
  }
}

TEST(MgpuLqAndQl, FactorAMatrixThatDoesNotFit) {
  for (const char* entry : {"gelqf", "geqlf"}) {
    Case c = Case{call_of(entry, 'd', 210, 200)}.with_nb(8);
    c.placement.fixed_cap = 250000;
    run(c);
  }
}

TEST(MgpuHostForms, SayWhenAMatrixDoesNotFit) {
  for (const char* entry : {"geqp3", "orgqr2", "ormqr", "potri", "trtri"}) {
    Case c = Case{call_of(entry)}.sized(130, 130, 130);
    open_library();
    Problem problem(c.call);
    open_library(Devices::as_set, 100000);
    problem.load();
    EXPECT_EQ(problem.attempt(problem.arguments()).returned, MAGMA_ERR_DEVICE_ALLOC) << c;
    EXPECT_TRUE(test::mentions(magma_last_error(), {"must fit on one device"})) << c;
    problem.fetch();
    EXPECT_TRUE(problem.is_untouched()) << c;
  }
}

TEST(HostForms, AnswerAQueryWithoutArrays) {
  open_library();
  double work = 0;
  magma_int_t info = 0;
  const std::pair<std::function<magma_int_t(magma_int_t)>, int> routines[] = {
      {[&](auto lwork) { return magma_dgelqf(9, 7, nullptr, 9, nullptr, &work, lwork, &info); }, 7},
      {[&](auto lwork) { return magma_dgeqlf(9, 7, nullptr, 9, nullptr, &work, lwork, &info); }, 7},
      {[&](auto lwork) {
         return magma_dgeqp3(9, 7, nullptr, 9, nullptr, nullptr, &work, lwork, &info);
       },
       8},
      {[&](auto lwork) {
         return magma_dormqr_m(1, MagmaLeft, MagmaTrans, 9, 7, 3, nullptr, 9, nullptr, nullptr, 9,
                               &work, lwork, &info);
       },
       13}};
  magma_hold_errors();
  for (const auto& [routine, position] : routines) {
    work = 0;
    EXPECT_EQ(routine(-1), 0);
    EXPECT_EQ(work, 1);
    EXPECT_EQ(routine(-2), -position);
  }
  EXPECT_EQ(magma_dgeqp3_gpu(9, 7, nullptr, 9, nullptr, nullptr, nullptr, -1, &info), -8);
  magma_release_errors();
}

TEST(HostForms, LeaveASingularTriangleAsItWas) {
  for (const char* entry : {"potri", "trtri"}) {
    for (const Index nb : {0, 8}) {
      Case c = Case{call_of(entry, 'd', 30, 30)}.with_nb(nb);
      c.inputs = benign_inputs(c.call);
      c.inputs.first.edit_inputs = [](catalogue::Arrays& in) {
        in["A"] = in["A"].edited([](HostView<Number> a) { a(11, 11) = a(20, 20) = 0; });
      };
      expect_info(c, 12);
    }
  }
}

}  // namespace
}  // namespace tephra::suites
