// One call of an entry point: its precision, sizes and options, but not its arrays.
#pragma once

#include <limits>
#include <optional>
#include <ostream>
#include <string>
#include <string_view>

#include "core/norm.hpp"
#include "core/options.hpp"
#include "routines/common/array.hpp"
#include "support/check.hpp"

namespace tephra::catalogue {

struct Entry;
struct Routine;

// A routine ignores the members that it does not take.
struct Call {
  const Entry* entry = nullptr;
  char precision = 'd';
  Index m = 0;  // equals n where the routine has no m
  Index n = 0;
  Index k = 0;
  Index nrhs = 1;
  Index batch = 1;
  Index (*order_of)(Index member, Index largest) = nullptr;  // replaces the draws of `member`
  int ngpu = 1;
  Op trans = Op::none;
  Op trans_b = Op::none;
  Side side = Side::left;
  Part uplo = Part::lower;
  Diag diag = Diag::non_unit;
  Norm norm = Norm::one;
  char itype = '1';
  char jobz = 'N';
  char jobu = 'N';
  char jobvt = 'N';
  char jobvl = 'N';
  char jobvr = 'N';
  char range = 'A';
  std::pair<double, double> fraction{0.2, 0.7};  // with range I: where the subset starts and ends
  std::optional<Range> indices = std::nullopt;   // takes the place of the fractions
  double vl = 0;                                 // these two are for range V
  double vu = std::numeric_limits<double>::infinity();
  double rcond = -1;  // negative: the routine's default
  Number alpha{0.75, -0.375};
  Number beta{-0.5, 0.25};
  Index incx = 1;
  Index incy = 1;
  std::optional<Index> lwork = std::nullopt;            // none: the size that the manual recommends
  int form = 0;                                         // of the input, below Routine::forms
  support::Method method = support::Method::automatic;  // of the check

  const Routine& routine() const;
  bool takes(std::string_view parameter) const;
  bool is_complex() const { return precision == 'c' || precision == 'z'; }
  bool is_batched() const { return takes("batchCount"); }
  Index members() const { return is_batched() ? batch : 1; }
  Uplo triangle() const { return uplo == Part::upper ? Uplo::upper : Uplo::lower; }

  // In a batch of varying size, m, n and k are those of member 0. The others have smaller sizes,
  // drawn from their number, and every fourth lacks one dimension.
  Call member(Index number) const;

  // The eigenvalues that range I selects, counted from 0, and otherwise all of them.
  Range wanted() const;

  // Such as "magma_zungqr_gpu", and "ungqr_gpu". A name keeps the letters of two precisions.
  std::string function() const;
  std::string name() const;

  // `option` is one of kOptions. The letter for Part::all is F.
  char letter(std::string_view option) const;
  void set(std::string_view option, char letter);
  std::string_view letters(std::string_view option) const;  // that it takes, the default first

  // As the routine sees it: alpha and beta are rounded, and real where they must be.
  Call rounded() const;

  // Such as "uplo L, trans N, alpha (1,0)".
  std::string options() const;
};

inline constexpr std::string_view kPrecisions = "sdcz";
inline constexpr const char* kOptions[] = {"side",  "uplo",  "trans", "transB", "diag",
                                           "norm",  "itype", "jobz",  "jobu",   "jobvt",
                                           "jobvl", "jobvr", "range"};

std::ostream& operator<<(std::ostream& out, const Call& call);

}  // namespace tephra::catalogue
