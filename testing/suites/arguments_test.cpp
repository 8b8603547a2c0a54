// A bad argument is named in one line, and the call changes nothing. Queries and empty problems.
#include <set>

#include "suites/case.hpp"
#include "unit/api/fixture.hpp"

namespace tephra::suites {
namespace {

using catalogue::Parameter;
using ArgumentList = std::vector<Argument>;
using ParameterKind = Parameter::Kind;

class Arguments : public EntryTest {
 protected:
  static const Entry& entry() { return *GetParam(); }
  static char any_precision() { return entry().nearest('d'); }

  // Tall and wide, with every option and no room between the columns or the members.
  static std::vector<Case> packed_cases(char precision) {
    std::vector<Case> cases;
    for (const Call& call : every_option(entry(), precision)) {
      Case c{.call = call, .layout = {}, .inputs = benign_inputs(call), .nb = 2};
      c.call.batch = 3;
      c.placement.devices = call.takes("ngpu") ? 2 : 1;
      if (call.form > 0) continue;
      cases.push_back(c.sized(5, 4, 3));
      if (entry().takes("m") && takes_shape(entry(), 4, 5)) cases.push_back(c.sized(4, 5, 3));
    }
    return cases;
  }

  static Case with_most_arrays(const std::vector<Case>& cases) {
    apply_settings(cases.front());
    return std::ranges::max(cases, {}, [](const Case& c) {
      return std::ranges::count_if(catalogue::operands_of(c.call), [](const auto& operand) {
        return operand.rows * operand.cols > 0;
      });
    });
  }

  static std::size_t position_of(std::string_view name) {
    const std::vector<Parameter>& parameters = entry().parameters;
    return std::ranges::find(parameters, name, &Parameter::name) - parameters.begin();
  }

  static const catalogue::PlacedOperand& operand_of(const Problem& problem,
                                                    const Parameter& parameter) {
    return *std::ranges::find_if(problem.operands(), [&](const auto& placed) {
      return placed.operand().name == parameter.source;
    });
  }

  static bool only_answers_queries(const Problem& problem, const Parameter& array) {
    return array.name == "hwork" || (array.source.ends_with("work") && !is_factorization(entry()) &&
                                     operand_of(problem, array).place().length == 1);
  }

  static void expect_error(Problem& problem, const ArgumentList& arguments, Index code,
                           const std::string& cause) {
    const Call& call = problem.call();
    const std::string routine = call.function() + ": ";
    ASSERT_EQ(problem.attempt(arguments).returned, code) << call << ": " << cause;
    EXPECT_TRUE(test::mentions(magma_last_error(), {routine.c_str(), cause.c_str()})) << call;
    // Capturing stderr is slow, and most options give the same lines.
    static std::set<std::string> printed;
    if (printed.insert(magma_last_error()).second) {
      EXPECT_REPORTS((entry().in(call.precision)(arguments), code), code, routine.c_str(),
                     cause.c_str());
    }
    problem.fetch();
    EXPECT_TRUE(problem.is_untouched()) << call << ": " << cause;
    if (position_of("info") < arguments.size() && !cause.starts_with("info")) {
      EXPECT_EQ(problem.first_info(), code) << call << ": " << cause;
    }
  }

  // `at` counts from 0.
  static void expect_refusal(Problem& problem, const ArgumentList& arguments, std::size_t at) {
    const Index position = entry().in(problem.call().precision).position(at);
    expect_error(problem, arguments, -position,
                 concat("argument ", position, " (", entry().parameters[at].name));
  }

  static void expect_refusal(Problem& problem, std::size_t at, Index value) {
    ArgumentList arguments = problem.arguments();
    arguments.at(at).integer = value;
    expect_refusal(problem, arguments, at);
    const Parameter& parameter = entry().parameters[at];
    if (parameter.kind == ParameterKind::size || parameter.kind == ParameterKind::ld) {
      EXPECT_TRUE(test::mentions(magma_last_error(), {concat(") is ", value).c_str()}));
    }
    if (parameter.kind == ParameterKind::ld) {
      EXPECT_TRUE(test::mentions(magma_last_error(), {concat("at least ", value + 1).c_str()}));
    }
  }

  // The values that are wrong for a parameter, given the least that is right for an ld or a stride.
  static std::vector<Index> bad_values(const Problem& problem, const Parameter& parameter,
                                       Index least) {
    const Call& call = problem.call();
    if (parameter.listed) return {};
    if (parameter.kind == ParameterKind::ld) return {least - 1};
    if (parameter.kind == ParameterKind::length) return {-2};
    if (parameter.name == "ngpu") return {-1, 0, MagmaMaxGPUs + 1};
    if (parameter.kind == ParameterKind::stride) {
      // Only members that are written may not overlap.
      const catalogue::PlacedOperand& placed = operand_of(problem, parameter);
      if (!placed.operand().is_written() || placed.place().length == 0) return {-1};
      return {least - 1, 0};
    }
    if (parameter.kind == ParameterKind::option) {
      std::vector<Index> values{
          0, parameter.source == "trans" ? Index{MagmaLower} : Index{MagmaNoTrans}};
      if (parameter.source == "transB") values.pop_back();
      const std::string_view letters = call.letters(parameter.source);
      if (letters == "LU") values.push_back(MagmaFull);
      if (letters == "NC" || letters == "NT")
        values.push_back(letters == "NC" ? MagmaTrans : MagmaConjTrans);
      return values;
    }
    // Level 1 of BLAS takes any size, and any increment of a vector that it only reads.
    if (parameter.kind != ParameterKind::size || !entry().takes("A")) return {};
    if (parameter.name.starts_with("inc")) return {0};
    std::vector<Index> values{-1};
    if (parameter.name == "n" && call.routine().needs_tall_matrix) values.push_back(call.m + 1);
    if (parameter.name == "k" && call.routine().largest_k != nullptr) {
      values.push_back(call.routine().largest_k(call) + 1);
    }
    return values;
  }
};
TEPHRA_FOR_ENTRIES(, Arguments, catalogue::all_entries());

TEST_P(Arguments, TheFirstBadValueGivesItsPosition) {
  for (const char precision : {'d', 'c'}) {
    for (const Case& c : in_this_tier(packed_cases(precision))) {
      Problem problem = prepare(c);
      ArgumentList all_from_here = problem.arguments();
      for (std::size_t at = all_from_here.size(); at-- > 0;) {
        const auto values = bad_values(problem, entry().parameters[at], all_from_here[at].integer);
        for (const Index value : values) expect_refusal(problem, at, value);
        // Whether members overlap depends on their number, which comes later.
        if (values.empty() || entry().parameters[at].kind == ParameterKind::stride) continue;
        // So does the least ld on the order, in LINPACK's convention.
        if (entry().parameters[at].kind == ParameterKind::ld && at < entry().position("n"))
          continue;
        all_from_here[at].integer = values.front();
        expect_refusal(problem, all_from_here, at);
      }
    }
  }
}

TEST_P(Arguments, ANullMisplacedOrMisalignedArrayIsNamed) {
  for (const char precision : kPrecisions) {
    if (!entry().in(precision)) continue;
    Problem problem = prepare(with_most_arrays(packed_cases(precision)));
    std::vector<Number> pageable(256);
    const support::DeviceMatrix<Number> device(256, 1);
    for (std::size_t at = 0; at < entry().parameters.size(); ++at) {
      const Parameter& parameter = entry().parameters[at];
      if (parameter.kind != ParameterKind::array || only_answers_queries(problem, parameter))
        continue;
      if (entry().in(problem.call().precision).ignores(at)) continue;
      if (problem.arguments()[at].pointer == nullptr) continue;  // the options do not ask for it
      const auto expect_named = [&](void*& address, const ArgumentList& arguments,
                                    const std::string& name, bool on_host) {
        std::map<void*, const char*> bad{{nullptr, " is null"}};
        if (on_host) {
          bad[device.data()] = " is in device";
        } else {
          bad[pageable.data()] = " is in pageable";
          bad[static_cast<char*>(address) + 2] = " is not aligned";
        }
        void* const good = address;
        for (const auto& [pointer, cause] : bad) {
          address = pointer;
          expect_error(problem, arguments, MAGMA_ERR_INVALID_PTR, name + cause);
        }
        address = good;
      };
      ArgumentList arguments = problem.arguments();
      const bool is_dealt = parameter.home == Home::distributed;
      expect_named(arguments[at].pointer, arguments,
                   is_dealt ? concat('d', parameter.source) : parameter.name_in(problem.call()),
                   is_dealt || parameter.home == Home::host);
      for (int part = 0; is_dealt && part < problem.call().ngpu; ++part) {
        expect_named(static_cast<void**>(arguments[at].pointer)[part], arguments,
                     concat('d', parameter.source, '[', part, ']'), false);
      }
    }
  }
}

TEST_P(Arguments, AnEmptyProblemNeedsNoArrays) {
  for (const Call& call : every_option(entry(), any_precision())) {
    std::vector<Case> cases{Case{call}.sized(0, 0, 0)};
    if (call.takes("nrhs")) cases.push_back(Case{call}.sized(0, 0, 4));
    if (is_factorization(entry()) && call.takes("m")) {
      cases.insert(cases.end(), {Case{call}.sized(0, 3), Case{call}.sized(3, 0)});
    }
    apply_settings(cases.front());
    if (call.takes("nrhs") && !catalogue::operands_of(call)[0].is_written() && !is_queued(entry()))
      cases.push_back(Case{call}.sized(4, 4, 0));
    for (Case& c : cases) {
      c.inputs = benign_inputs(call);
      Problem problem = prepare(c);
      catalogue::Places places = problem.places();
      for (const catalogue::Operand& operand : catalogue::operands_of(c.call)) {
        // A number is computed even so, and an array that is called `work` gets its best size.
        const bool answers =
            operand.is_scratch
                ? operand.name == "work" && position_of("work") < entry().parameters.size()
                : operand.is_written();
        // A batch of varying size has its lists, in which an empty member's address is null.
        if (!answers && !entry().varies()) places.at(operand.name).address = nullptr;
      }
      EXPECT_NO_THROW(problem.run(entry().arguments(problem.call(), places, problem.input()))) << c;
    }
  }
}

TEST_P(Arguments, ALeadingDimensionIsAtLeastOneEvenSo) {
  Problem problem = prepare(Case{call_of(entry(), any_precision())}.sized(0, 0));
  for (std::size_t at = 0; at < entry().parameters.size(); ++at) {
    const Parameter& parameter = entry().parameters[at];
    if (parameter.kind == ParameterKind::ld && !parameter.listed) expect_refusal(problem, at, 0);
  }
}

TEST_P(Arguments, ACallBeforeInitSaysSo) {
  Problem problem = prepare(packed_cases(any_precision()).front());
  const ArgumentList arguments = problem.arguments();
  close_library();
  EXPECT_EQ(problem.attempt(arguments).returned, MAGMA_ERR_NOT_INITIALIZED);
  EXPECT_TRUE(test::mentions(magma_last_error(), {"magma_init"}));
}

class DeviceCounts : public Arguments {};
TEPHRA_FOR_ENTRIES(, DeviceCounts,
                   entries_where([](const Entry& entry) { return entry.takes("ngpu"); }));

TEST_P(DeviceCounts, BeyondTheOpenDevicesAreRefusedWithTheCause) {
  close_library();
  const test::Setting devices("MAGMA_DEVICES", test::logical_devices(3).c_str());
  const test::Initialized library;
  Call call = packed_cases(any_precision()).front().call;
  call.ngpu = 2;
  Problem problem(call, {}, benign_inputs(call));
  problem.load();
  for (const Index ngpu : {0, 4}) {
    expect_refusal(problem, position_of("ngpu"), ngpu);
    EXPECT_TRUE(
        test::mentions(magma_last_error(), {"from 1 to 3, the devices that MAGMA_DEVICES"}));
  }
}

class VaryingSizes : public Arguments {};
TEPHRA_FOR_ENTRIES(, VaryingSizes, entries_where([](const Entry& entry) {
                     return entry.varies() && !entry.has_suffix("_nocheck");
                   }));

TEST_P(VaryingSizes, AreCheckedBeforeAnyWrite) {
  Problem problem = prepare(packed_cases(any_precision()).back());
  const support::DeviceMatrix<double> wrong(problem.call().batch, 1);
  for (std::size_t at = 0; at < entry().parameters.size(); ++at) {
    const Parameter& parameter = entry().parameters[at];
    if (!parameter.listed || parameter.kind == ParameterKind::array) continue;
    ArgumentList arguments = problem.arguments();
    std::array<magma_int_t, 3> values{};
    magma_getvector(3, sizeof(magma_int_t), arguments[at].pointer, 1, values.data(), 1, nullptr);
    values[1] = parameter.source.starts_with("inc")   ? 0
                : parameter.kind == ParameterKind::ld ? values[1] - 1
                                                      : -1;
    magma_setvector(3, sizeof(magma_int_t), values.data(), 1, wrong.data(), 1, nullptr);
    arguments[at].pointer = wrong.data();
    expect_refusal(problem, arguments, at);
  }
}

class HostPivots : public Arguments {};
TEPHRA_FOR_ENTRIES(, HostPivots, entries_where([](const Entry& entry) {
                     return !is_queued(entry) && !factors(entry) && entry.takes("ipiv");
                   }));

TEST_P(HostPivots, MustBeRows) {
  for (const magma_int_t pivot : {-1, 0, 5}) {
    Case c = packed_cases('d').front();
    c.inputs.first.edit_inputs = [&](catalogue::Arrays& in) {
      in.at("ipiv").as<magma_int_t>()(2) = pivot;
    };
    Problem problem = prepare(c);
    expect_refusal(problem, problem.arguments(), position_of("ipiv"));
  }
}

class Queries : public Arguments {};
TEPHRA_FOR_ENTRIES(, Queries, entries_where([](const Entry& entry) {
                     const Parameter* work = entry.find(ParameterKind::array, "work");
                     return work != nullptr && work->home == Home::host && entry.takes("info");
                   }));

TEST_P(Queries, OnlyAnswer) {
  Problem problem = prepare(packed_cases('d').front());
  const std::size_t work = entry().position("work");
  const Index recommended = problem.places().at("work").length;
  for (const bool with_arrays : {true, false}) {
    double answer = 0;
    catalogue::Places places = problem.places();
    for (auto& [name, place] : places) {
      if (!with_arrays && name != "info") place.address = nullptr;
    }
    places.at("work") = {.address = &answer, .length = -1};
    ArgumentList arguments = entry().arguments(problem.call(), places, problem.input());
    EXPECT_NO_THROW(problem.run(arguments));
    EXPECT_EQ(answer, recommended);
    arguments[work].pointer = nullptr;
    expect_error(problem, arguments, MAGMA_ERR_INVALID_PTR,
                 entry().parameters[work].name + " is null");
  }
}

class Strides : public Arguments {};
TEPHRA_FOR_ENTRIES(, Strides,
                   entries_where([](const Entry& entry) { return entry.has_suffix("_strided"); }));

TEST_P(Strides, OfOneMemberAreNotUsed) {
  for (Case& c : packed_cases('d')) {
    c.call.batch = 1;
    Problem problem = prepare(c);
    catalogue::Places places = problem.places();
    for (auto& [name, place] : places) place.stride = 0;
    problem.run(entry().arguments(problem.call(), places, problem.input()));
    problem.fetch();
    EXPECT_TRUE(is_right(problem)) << c;
  }
}

}  // namespace
}  // namespace tephra::suites
