#include "suites/batches.hpp"

namespace tephra::suites {

std::vector<MemberShape> size_classes() {
  if (!on_gpu()) return {{3, 3}, {11, 11, 3, 2}, {19, 7, 3, 5}};
  return {{3, 3},      {7, 7},        {16, 16},  {19, 19},      {29, 29},
          {50, 50, 6}, {141, 141, 6}, {600, 37}, {23, 23, 3, 5}};
}

std::vector<const Entry*> batched_routines(const Filter& wanted) {
  return entries_where([&](const Entry& entry) {
    return entry.takes("batchCount") && !entry.has_suffix("_strided") && !is_blas(entry) &&
           (!wanted || wanted(entry));
  });
}

Case in_form(Case c, bool strided) {
  const std::string listed = c.entry().name.substr(0, c.entry().name.rfind("_strided"));
  c.call.entry = &entry_named(listed);
  for (const Entry& entry : c.call.routine().entries) {
    if (strided && entry.name == listed + "_strided") c.call.entry = &entry;
  }
  return c;
}

Case Batched::draw_case(const Entry& routine, char precision, const MemberShape& shape,
                        Index count) {
  Case c{.call = pick(every_option(routine, precision)),
         .layout = {.arrangement = one_in(4) ? Arrangement::stacked : Arrangement::in_turn,
                    .padding = draw(0, 3),
                    .gap = draw(0, 3),
                    .shuffled = one_in(2),
                    .pinned = one_in(4)},
         .inputs = {.first = {{catalogue::default_kind(routine), seed()}},
                    .distinct = routine.varies() ? 5 : 2},
         .nb = shape.nb};
  c.call.batch = count;
  c.call.alpha = one_in(2) ? Number(1) : Number(-0.75, 0.5);
  return in_form(c.sized(shape.m, shape.n, shape.nrhs), one_in(2));
}

std::vector<Case> Batched::draw_cases(const MemberShape& shape, Index count, char precision) {
  std::vector<Case> cases;
  for (const Entry* routine : batched_routines()) {
    if (takes_shape(*routine, shape.m, shape.n))
      cases.push_back(draw_case(*routine, precision, shape, count));
  }
  return cases;
}

std::vector<Case> Batched::draw_cases(const MemberShape& shape, Index count) {
  std::vector<Case> cases = draw_cases(shape, count, 'z');  // whose options suit every precision
  std::size_t turn = turn_++;
  for (Case& c : cases) c.call.precision = kPrecisions[turn++ % kPrecisions.size()];
  return cases;
}

}  // namespace tephra::suites
