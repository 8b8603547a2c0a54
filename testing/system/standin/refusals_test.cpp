// The routines that pivot, refine, or find singular values or complex eigenvalues: their bad
// arguments, workspace and matrices that are not finite, with the usual LAPACK as the reference.
#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <cstring>
#include <iterator>
#include <sstream>
#include <tuple>
#include <vector>

#include "fixture.hpp"

namespace tephra::support {
namespace {

// A routine's name and its arguments before info. A capital is an option, `a` a matrix, `x` another
// array, `w` the work array and `0` an array of zeros. Each number is the least that LAPACK
// documents.
constexpr std::array kCalls{
    "dsytrf U 13 a 13 0 w 1",
    "zhesv L 13 2 a 13 0 x 13 w 1",
    "dsgesv 13 2 a 13 0 x 13 x 13 x x 0",
    "zcposv U 13 2 a 13 x 13 x 13 x x x 0",
    "dgeqp3 15 13 a 15 0 x w 40",
    "zgeqp3 13 15 a 13 0 x w 16 x",
    "zungqr 15 14 13 a 15 x w 14",
    "dgesvd A S 15 13 a 15 x x 15 x 13 w 65",
    "zgesvd O A 13 15 a 13 x x 1 x 15 w 41 x",
    "dgesdd N 15 13 a 15 x x 1 x 1 w 130 0",
    "dgesdd O 13 15 a 13 x x 13 x 1 w 936 0",
    "dgesdd A 30 13 a 30 x x 30 x 13 w 784 0",
    "zgesdd S 30 13 a 30 x x 30 x 13 w 208 x 0",
    "dgelsd 15 13 2 a 15 x 15 x 0 0 w 1508 0",
    "zgelsd 13 13 2 a 13 x 13 x 0 0 w 52 x 0",
    "dgelsy 15 13 2 a 15 x 15 0 0 0 w 53",
    "zgelsy 13 13 2 a 13 x 13 0 0 0 w 39 x",
    "dgeev N N 13 a 13 x x x 1 x 1 w 39",
    "dgeev V N 13 a 13 x x x 13 x 1 w 52",
    "zgeev V V 13 a 13 x x 13 x 13 w 26 x",
};

using Words = std::vector<std::string>;

Words words_of(const char* call) {
  std::istringstream stream(call);
  return {std::istream_iterator<std::string>(stream), {}};
}

struct Outcome {
  Int info = 77;
  Complaint complaint;
  double best_length = 0;
  bool has_used_work = false;  // beyond its first entry, which Tephra does only in gelsy
  double first_result = 0;     // in the first `x`
};

class Refusals : public StandIn {
 protected:
  static constexpr double kUnused = -77;

  // The matrix is diagonally dominant, and `corner` is added to its first entry.
  static Outcome call(const Words& words, double corner = 0) {
    std::vector<std::vector<double>> arrays(words.size(), std::vector<double>(4000));
    std::array<void*, 18> pointers{};
    for (std::size_t i = 1; i < words.size(); ++i) {
      const std::string& word = words[i];
      std::vector<double>& array = arrays[i];
      if (word == "a" || word == "x") std::ranges::fill(array, 0.01);
      if (word == "w") std::ranges::fill(array, kUnused);
      if (word == "a") {
        const Index step = (std::stol(words[i + 1]) + 1) * (words[0][0] == 'z' ? 2 : 1);
        for (Index j = 0; step > 0 && j < 15; ++j) array[j * step] = static_cast<double>(j + 2);
        array[0] += corner;
      }
      if (std::isupper(word[0]) != 0) std::memcpy(array.data(), word.data(), 1);
      if (std::isalpha(word[0]) == 0) {
        const Int number = std::stoi(word);
        std::memcpy(array.data(), &number, sizeof(number));
      }
      pointers[i - 1] = array.data();
    }
    Outcome outcome;
    pointers[words.size() - 1] = &outcome.info;
    void* const routine = dlsym(RTLD_DEFAULT, (words[0] + "_").c_str());
    // The stand-in reads no more arguments than the routine has.
    std::apply([=](auto... all) { reinterpret_cast<void (*)(decltype(all)...)>(routine)(all...); },
               pointers);
    outcome.complaint = std::exchange(complaint, {});
    const auto array_of = [&](const char* word) -> const std::vector<double>& {
      return arrays[(std::ranges::find(words, word) - words.begin()) % words.size()];
    };
    outcome.best_length = array_of("w")[0];
    outcome.has_used_work = array_of("w")[2] != kUnused;
    outcome.first_result = array_of("x")[0];
    return outcome;
  }

  static Outcome call_usual(const Words& words) {
    magma_lapack_bypass(true);
    const Outcome outcome = call(words);
    magma_lapack_bypass(false);
    return outcome;
  }
};

TEST_F(Refusals, TheLeastOfEachArgumentIsTaken) {
  for (const char* text : kCalls) {
    Words words = words_of(text);
    const Outcome outcome = call(words);
    EXPECT_EQ(outcome.info, 0) << text;
    const auto work = std::ranges::find(words, "w");
    if (work == words.end()) continue;
    EXPECT_EQ(outcome.has_used_work, words[0].ends_with("gelsy")) << text;
    work[1] = "-1";
    EXPECT_EQ(outcome.best_length, call_usual(words).best_length) << text;
    EXPECT_EQ(outcome.best_length, call(words).best_length) << text;
  }
}

TEST_F(Refusals, AnythingLessIsJudgedAsByLapack) {
  for (const char* text : kCalls) {
    const Words good = words_of(text);
    for (std::size_t i = 1; i < good.size(); ++i) {
      Words changes;
      if (std::isupper(good[i][0]) != 0) changes = {"X", "O"};
      if (good[i][0] > '0' && good[i][0] <= '9') {
        changes = {std::to_string(std::stoi(good[i]) - 1), "-2"};
      }
      // LAPACK's dgelsy accepts a length too short for its geqp3, and then writes before `work`.
      if (good[0] == "dgelsy" && good[i - 1] == "w") changes = {"-2"};
      for (const std::string& change : changes) {
        Words words = good;
        words[i] = change;
        const Outcome expected = call_usual(words), outcome = call(words);
        EXPECT_EQ(outcome.info, expected.info) << text << " with " << change << " at " << i;
        EXPECT_EQ(outcome.complaint, expected.complaint) << text << " at " << i;
      }
    }
  }
}

TEST_F(Refusals, NoIterationIsLeftToLoopOnAMatrixThatIsNotFinite) {
  for (const char* text : kCalls) {
    const Words words = words_of(text);
    const std::string stem = words[0].substr(1);
    for (const double corner : {std::nan(""), HUGE_VAL}) {
      const Outcome outcome = call(words, corner);
      EXPECT_EQ(outcome.complaint, Complaint()) << text;
      if (stem == "gesvd" || stem == "gesdd" || stem == "gelsd") {
        EXPECT_EQ(outcome.info, stem == "gesdd" ? -4 : 1) << text;
        EXPECT_TRUE(std::isnan(outcome.first_result)) << text;
        Words frugal = words;  // which LAPACK would be left to judge
        std::ranges::find(frugal, "w")[1] = "25";
        EXPECT_EQ(call(frugal, corner).info, outcome.info) << text;
      } else if (stem == "geev") {
        EXPECT_EQ(outcome.info, -4) << text;
        EXPECT_TRUE(std::isnan(outcome.first_result)) << text;
      } else if (stem == "geqp3") {
        EXPECT_EQ(outcome.info, 0) << text;
      } else {
        EXPECT_GE(outcome.info, 0) << text;
      }
    }
  }
}

}  // namespace
}  // namespace tephra::support
