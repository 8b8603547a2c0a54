// A call of any of LAPACK's Hermitian eigenvalue drivers, with arrays of exactly the stated sizes.
#pragma once

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <tuple>
#include <vector>

#include "core/error.hpp"
#include "fixture.hpp"

namespace tephra::support {

inline constexpr int kUnwritten = -77;

template <Scalar T>
struct EigenCall {
  using R = Real<T>;

  std::string driver;  // as "evd" in dsyevd
  char jobz = 'V';
  char range = 'A';
  char uplo = 'L';
  Int itype = 1;
  Int n = 0;
  Int ld = 0;  // of A, B and Z
  std::vector<T> a{}, b{}, z{};
  R vl = 0, vu = 0, abstol = 0;
  Int il = 0, iu = 0;
  std::array<Int, 3> lengths{2000, 2000, 2000};  // lwork, lrwork and liwork

  Int m = kUnwritten;
  Int info = kUnwritten;
  std::vector<R> w{};
  std::vector<Int> notes{};  // isuppz or ifail
  std::vector<T> work{};
  std::vector<R> rwork{};
  std::vector<Int> iwork{};

  bool is_generalized() const { return driver.starts_with('g'); }
  bool selects() const { return driver == "evr" || driver == "evx"; }
  bool takes_length(int which) const {
    const bool takes_all = driver.ends_with('d') || driver == "evr";
    return which == 0 || (takes_all && (which == 2 || ComplexScalar<T>));
  }
  bool is_stored(Index i, Index j) const { return i < n && (uplo == 'L' ? i >= j : i <= j); }
  std::string name() const {
    return concat(precision_letter<T>, ComplexScalar<T> ? "he" : "sy", driver);
  }
  std::string description() const { return concat(name(), ' ', jobz, range, uplo, itype, ' ', n); }

  // Tephra writes only the first entry.
  bool went_to_tephra() const {
    return std::all_of(work.begin() + 1, work.end(), [](T x) { return x == T{kUnwritten}; });
  }

  // These return the arguments as the call has left them.
  EigenCall by_stand_in() const {
    EigenCall copy = *this;
    copy.run();
    return copy;
  }
  EigenCall by_lapack() const {
    magma_lapack_bypass(true);
    EigenCall done = by_stand_in();
    magma_lapack_bypass(false);
    return done;
  }

 private:
  void run() {
    w.assign(n, kUnwritten);
    z.assign(selects() ? Index{ld} * n : 0, kUnwritten);
    notes.assign(2 * Index{n}, kUnwritten);
    work.assign(std::max<Int>(lengths[0], 1), kUnwritten);
    rwork.assign(takes_length(1) ? std::max<Int>(lengths[1], 1) : 7 * n, kUnwritten);
    iwork.assign(takes_length(2) ? std::max<Int>(lengths[2], 1) : 5 * n, kUnwritten);

    std::array<void*, 23> arguments{};  // as many as zheevr has
    auto* next = arguments.begin();
    const auto add = [&](bool is_taken, auto*... each) {
      if (is_taken) ((*next++ = each), ...);
    };
    add(is_generalized(), &itype);
    add(true, &jobz);
    add(selects(), &range);
    add(true, &uplo, &n, a.data(), &ld);
    add(is_generalized(), b.data(), &ld);
    add(selects(), &vl, &vu, &il, &iu, &abstol, &m);
    add(true, w.data());
    add(selects(), z.data(), &ld);
    add(driver == "evr", notes.data());
    add(true, work.data(), &lengths[0]);
    add(ComplexScalar<T>, rwork.data());
    add(takes_length(1), &lengths[1]);
    add(takes_length(2), iwork.data(), &lengths[2]);
    add(driver == "evx", iwork.data(), notes.data());
    add(true, &info);
    void* const routine = dlsym(RTLD_DEFAULT, (name() + '_').c_str());
    std::apply([&](auto... all) { reinterpret_cast<void (*)(decltype(all)...)>(routine)(all...); },
               arguments);
    if (!selects()) m = n;
  }
};

}  // namespace tephra::support
