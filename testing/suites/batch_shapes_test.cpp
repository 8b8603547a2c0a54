// Every size of member, number of right-hand sides and number of members.
#include "suites/batches.hpp"

namespace tephra::suites {
namespace {

class BatchShapes : public Batched {
 protected:
  void run_in_some_precisions(const MemberShape& shape, Index count) {
    for (const Case& c : draw_cases(shape, count)) run(c);
  }

  void run_in_all_precisions(const MemberShape& shape, Index count) {
    for (const char precision : kPrecisions) {
      for (const Case& c : draw_cases(shape, count, precision)) run(c);
    }
  }
};

TEST_F(BatchShapes, ZeroAndOne) {
  for (const Index count : {0, 1, 3}) {
    for (const Index m : {0, 1, 2}) {
      for (const Index n : {0, 1, 2}) {
        for (const Index nrhs : {0, 1}) run_in_some_precisions({m, n, nrhs}, count);
      }
    }
  }
  run_in_some_precisions({40, 40, 0}, 3);
}

// The counts leave the last group of lanes, warp and block partly filled.
TEST_F(BatchShapes, EveryOrder) {
  for (Index n = 1; n <= (on_gpu() ? 70 : 6); ++n) {
    run_in_all_precisions({n, n, draw(1, 6)}, n <= 32 ? draw(5, 70) : 3);
  }
}

TEST_F(BatchShapes, AroundWhatOneBlockTakes) {
  if (!on_gpu()) GTEST_SKIP() << "the host back end has one path for all of these";
  for (const Index n : {79, 80, 81, 82, 83, 96, 97, 112, 113, 114, 115, 116, 117, 127, 128, 129}) {
    for (const char precision : kPrecisions) {
      for (const Entry* routine : batched_routines(factors))
        run(draw_case(*routine, precision, {n, n}, 3));
    }
    run_in_some_precisions({n, n, 5}, 3);
  }
}

TEST_F(BatchShapes, TallAndWide) {
  const auto sides = on_gpu()
                         ? std::vector<Index>{1, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 128, 129}
                         : std::vector<Index>{1, 4, 17};
  for (const Index m : sides) {
    for (const Index n : sides) {
      if (m != n) run_in_some_precisions({m, n, draw(1, 6)}, 5);
    }
  }
}

TEST_F(BatchShapes, AroundTheTallestPanelOfOneBlock) {
  if (!on_gpu()) GTEST_SKIP() << "the host back end has one path for all of these";
  for (const Index m : {511, 512, 513, 545}) {
    for (const Index n : {1, 15, 16, 17, 31, 32, 33, 65}) run_in_some_precisions({m, n}, 3);
  }
}

TEST_F(BatchShapes, RightHandSides) {
  for (const MemberShape& size : on_gpu() ? std::vector<MemberShape>{{5, 5},
                                                                     {16, 16},
                                                                     {17, 17},
                                                                     {33, 33},
                                                                     {64, 64},
                                                                     {65, 65},
                                                                     {150, 150},
                                                                     {90, 41}}
                                          : std::vector<MemberShape>{{5, 5}}) {
    for (const Index nrhs : {1, 4, 5, 32, 33, 64, 65, 1025}) {
      for (const Case& c : draw_cases({size.m, size.n, nrhs}, 3)) {
        if (c.call.takes("nrhs") || c.call.takes("side")) run(c);
      }
    }
  }
}

TEST_F(BatchShapes, Large) {
  if (!on_gpu()) GTEST_SKIP() << "too slow for the host back end";
  for (const MemberShape& shape : {MemberShape{300, 300, 40}, {5000, 40}, {40, 3000}}) {
    run_in_all_precisions(shape, 3);
  }
  for (const MemberShape& shape :
       {MemberShape{256, 256}, {600, 600, 9}, {1100, 1100}, {700, 300}, {300, 700}}) {
    for (Case& c : draw_cases(shape, 2)) {
      c.inputs.distinct = 1;
      run(c);
    }
  }
}

// LU takes large members by strips only if they are many.
TEST_F(BatchShapes, ManyLargeMembers) {
  if (!on_gpu()) GTEST_SKIP() << "the host back end has one path for all of these";
  for (const MemberShape& shape : {MemberShape{141, 141}, {257, 257}, {512, 70}, {130, 250}}) {
    for (const char precision : kPrecisions) {
      for (const char* name : {"getrf_batched", "getrf_nopiv_batched"}) {
        run(draw_case(entry_named(name), precision, shape, 100));
      }
    }
  }
}

TEST_F(BatchShapes, ForcedPanels) {
  for (const Index nb : {2, 5, 16}) {
    for (const Index n : {nb - 1, nb, nb + 1}) run_in_some_precisions({n, n, 3, nb}, 3);
    const Index n = 2 * nb + 3;
    for (const MemberShape& shape :
         {MemberShape{n, n, 5, nb}, {n + 9, n, 2, nb}, {n, n + 9, 2, nb}}) {
      run_in_all_precisions(shape, 3);
    }
    if (on_gpu()) run_in_some_precisions({131, 131, 5, nb}, 3);
  }
}

// Complex entries tell all the options apart.
TEST_F(BatchShapes, EveryOption) {
  for (const Index n : on_gpu() ? std::vector<Index>{7, 40, 141} : std::vector<Index>{7}) {
    for (const auto& [nrhs, precision] : {std::pair{2, 'c'}, {35, 'z'}}) {
      for (const Entry* routine : batched_routines()) {
        for (const Call& options : every_option(*routine, precision)) {
          Case c = draw_case(*routine, precision, {n, n, nrhs, on_gpu() ? 0 : 3}, 3);
          for (const char* option : catalogue::kOptions) c.call.set(option, options.letter(option));
          run(c.sized(n, n, nrhs));
        }
      }
    }
  }
}

TEST_F(BatchShapes, HugeCounts) {
  const auto run_many = [&](const Entry& routine, const MemberShape& shape, Index count) {
    Case c = draw_case(routine, pick(kPrecisions), shape, count);
    c.layout.pinned = false;
    c.inputs.distinct = 7;
    run(c);
  };
  if (!on_gpu()) {
    run_many(entry_named("gesv_batched"), {2, 2, 1}, 65536);
    run_many(entry_named("geqrf_batched"), {2, 1}, 70001);
    run_many(entry_named("potrf_batched"), {1, 1}, 300000);
    run_many(entry_named("getrf_batched"), {3, 3, 1, 2}, 65536);
    return;
  }
  for (const Entry* routine : batched_routines()) {
    run_many(*routine, {2, 2, 1}, 300000);
    run_many(*routine, {3, 3, 2}, 65536);
    run_many(*routine, {5, 5, 1, 2}, 70001);

    // The kernels that give a member one block or more.
    if (!is_factorization(*routine) && !routine->takes("side")) continue;
    const MemberShape shape = routine->takes("side")
                                  ? MemberShape{17, 17, 5}
                                  : MemberShape{33, routine->takes("m") ? 2 : 33};
    Case c = draw_case(*routine, 's', shape, 70001);
    c.layout = {};
    run(c);
  }
}

TEST_F(BatchShapes, Drawn) {
  const Index largest = on_gpu() ? 200 : 24;
  const auto draw_size = [&] { return draw(0, draw(1, largest)); };
  for (int turn = 0; turn < (on_gpu() ? 600 : 200); ++turn) {
    const Entry& routine = *pick(batched_routines());
    const MemberShape shape{draw_size(), draw_size(), draw(0, draw(1, 40)),
                            one_in(3) ? draw(2, 40) : 0};
    const char precision = pick(kPrecisions);
    Case c = draw_case(routine, precision, shape, draw(0, 20));
    c.layout.shared_inputs = one_in(5);
    c.layout.row_alignment = one_in(5) ? 32 : 1;
    run(c);
  }
}

}  // namespace
}  // namespace tephra::suites
