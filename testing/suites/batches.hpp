// Batched calls with drawn options and layouts.
#pragma once

#include "suites/case.hpp"

namespace tephra::suites {

// As Case::sized takes them.
struct MemberShape {
  Index m;
  Index n;
  Index nrhs = 3;
  Index nb = 0;  // MAGMA_NB, or 0 for none
};

// A shape for each way in which the back end factors a member.
std::vector<MemberShape> size_classes();

// The batched routines but those of BLAS, each by its entry point for lists.
std::vector<const Entry*> batched_routines(const Filter& wanted = nullptr);

// The case with the entry point for lists, or with that for strides if the routine has one.
Case in_form(Case c, bool strided);

class Batched : public testing::Test, protected Dice {
 protected:
  Batched() { open_library(); }

  // The form, the options and the layout are drawn.
  Case draw_case(const Entry& routine, char precision, const MemberShape& shape, Index count);

  // A case for each routine that takes the shape, in precisions that take turns.
  std::vector<Case> draw_cases(const MemberShape& shape, Index count);
  std::vector<Case> draw_cases(const MemberShape& shape, Index count, char precision);

 private:
  std::size_t turn_ = 0;
};

}  // namespace tephra::suites
