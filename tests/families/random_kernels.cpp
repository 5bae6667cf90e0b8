// The generator of compiler.random, its reducer, and what it catches.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "bench/compiler/evaluator.hpp"
#include "bench/compiler/expressions.hpp"
#include "bench/compiler/reducer.hpp"
#include "results/results_file.hpp"
#include "support/drivers.hpp"

namespace clgauge::test {
namespace {

constexpr uint64_t programs_in_suite = 500;

bool has_node(const fuzz::Tree& tree, const std::function<bool(const fuzz::Node&)>& is_it) {
  return std::ranges::any_of(fuzz::nodes_of(tree.body), [&](const fuzz::Node* node) { return is_it(*node); });
}

fuzz::Node make(fuzz::Kind kind, std::vector<fuzz::Node> operands = {}) {
  return {kind, {}, "", {}, std::move(operands)};
}

struct Miscompilation {
  std::string function;
  size_t arity;  ///< 0 for `barrier`.
  std::string when;
  std::string wrong;

  void plant(Sandbox& sandbox) const {
    sandbox.inject("miscompiles", fuzz::kernel_name);
    sandbox.environment["FAULT_TEXT"] =
        arity == 0 ? fmt::format("#define barrier(x) if (!({})) barrier(x)", when)
                   : fmt::format(
                         "{0}#define RIGHT(x, y, z) _cl_{1}({2})\n#define WHEN ({3})\n#define WRONG ({4})\n"
                         "#undef {1}\n#define {1}(...) MISCOMPILED(__VA_ARGS__, 0, 0)",
                         os::read_file(source_dir() / "tests/support/miscompile.cl", 1), function,
                         std::string("x, y, z").substr(0, 3 * arity - 2), when, wrong);
  }

  /// Those of the suite that call the function.
  std::vector<std::string> programs() const {
    std::vector<std::string> numbers;
    for (uint64_t number = 1; number <= programs_in_suite; ++number) {
      if (fuzz::source_of(fuzz::generate(number)).find(function + "(") != std::string::npos)
        numbers.push_back(std::to_string(number));
    }
    return numbers;
  }
};

std::string run_programs(const std::string& numbers, const std::string& more = "-o r.json") {
  return "clgauge run --suite compiler -d opencl:0 --set program=" + numbers + " " + more;
}

/// It ends at the first program that is wrong only with the miscompilation.
std::optional<Result> first_to_catch(const Miscompilation& planted) {
  constexpr size_t at_once = 4;
  Sandbox faulty;
  planted.plant(faulty);
  const auto numbers = planted.programs();
  for (size_t first = 0; first < numbers.size(); first += at_once) {
    const auto some = std::span{numbers}.subspan(first, std::min(at_once, numbers.size() - first));
    faulty.shell(run_programs(join({some.begin(), some.end()}, ",")));
    for (const Result& result : faulty.results().results) {
      REQUIRE_MESSAGE(result.status != Status::build_failed, result.log);
      const std::string number = to_string(result.bench_case.params.at("program"));
      if (result.status == Status::wrong && Sandbox{}.shell(run_programs(number)).code == 0) return result;
    }
  }
  return std::nullopt;
}

}  // namespace

TEST_CASE("the random kernels are those of this revision and none is undefined") {
  std::string all;
  for (uint64_t number = 1; number <= 100; ++number) {
    const fuzz::Tree tree = fuzz::generate(number);
    REQUIRE_NOTHROW(fuzz::evaluate(tree));
    CHECK(fuzz::encode(fuzz::decode(fuzz::encode(tree))) == fuzz::encode(tree));
    all += fuzz::source_of(tree) + fuzz::encode(tree);
  }
  // A change of the generator needs a new revision: known failures and baselines name programs by number.
  CHECK(built_in().find("compiler.random")->revision == 1);
  CHECK(stable_hash_hex(all) == "44dc82348f86e5c9");
}

TEST_CASE("the suite's random kernels have every kind of node and every integer type and width") {
  std::set<fuzz::Kind> kinds;
  std::set<std::string> types;
  std::set<std::string> constructs;
  for (uint64_t number = 1; number <= programs_in_suite; ++number) {
    const fuzz::Tree tree = fuzz::generate(number);
    for (const fuzz::Node* node : fuzz::nodes_of(tree.body)) {
      kinds.insert(node->kind);
      if (node->kind == fuzz::Kind::operation && !node->type.is_real()) types.insert(node->type.name());
    }
    constructs.insert(fuzz::construct_of(tree));
  }
  CHECK(kinds.size() == static_cast<size_t>(fuzz::Kind::barrier) + 1);
  CHECK(types.size() == 8 * 6);
  for (const char* nested :
       {"a barrier in a loop", "a barrier in a branch", "a barrier in a branch in a loop"})
    CHECK(constructs.contains(nested));
}

TEST_CASE("the evaluator refuses overflows and races and divergent barriers") {
  using namespace fuzz;
  const auto refusal = [](std::vector<Node> statements) -> std::string {
    try {
      evaluate({8, 1, false, make(Kind::block, std::move(statements))});
    } catch (const Undefined& undefined) {
      return undefined.what();
    }
    return "";
  };
  const auto store = [](const std::string& name, Wide a, Wide b) {
    return make(Kind::output, {operation(name, int_type, {constant(int_type, a), constant(int_type, b)})});
  };
  CHECK(refusal({store("+", INT32_MAX - 1, 1)}).empty());
  CHECK_CONTAINS(refusal({store("+", INT32_MAX, 1)}), "overflow");
  CHECK_CONTAINS(refusal({store("/", 1, 0)}), "division");
  CHECK_CONTAINS(refusal({store("%", INT32_MIN, -1)}), "division");

  const Node id{Kind::id, uint_type, local_id};
  const Node write = make(Kind::assignment, {{Kind::local, uint_type, "l", {}, {id}}, id});
  const Node read = make(Kind::output, {{Kind::local, uint_type, "l", {}, {constant(uint_type, 0)}}});
  CHECK(refusal({write, make(Kind::barrier), read}).empty());
  CHECK(refusal({write, read}) == "a race");
  CHECK(refusal({make(Kind::branch, {id, make(Kind::block, {make(Kind::barrier)}), {}})}) ==
        "a divergent barrier");
}

TEST_CASE("the reducer leaves only the operation that a failure needs") {
  const auto is_faulty = [](const fuzz::Node& node) { return node.name == "rhadd"; };
  size_t reduced = 0;
  for (uint64_t number = 1; reduced < 5; ++number) {
    fuzz::Tree smallest = fuzz::generate(number);
    if (!has_node(smallest, is_faulty)) continue;
    fuzz::reduce(smallest, "", [&](const fuzz::Tree& tree) -> std::optional<std::string> {
      if (!has_node(tree, is_faulty)) return std::nullopt;
      smallest = tree;
      return "";
    });
    INFO(fuzz::source_of(smallest));
    CHECK(fuzz::construct_of(smallest).starts_with("rhadd on "));
    CHECK(std::ranges::count(fuzz::source_of(smallest), '\n') <= 8);
    ++reduced;
  }
}

TEST_CASE("miscompiled kernels are reduced and reported as one finding that the gate knows") {
  Sandbox sandbox;
  const std::string numbers = "12,13,31";
  sandbox.expect(0, run_programs(numbers, "-o good.json"));
  Miscompilation{"popcount", 1, "IS(uint)", "right ^ 1"}.plant(sandbox);
  const std::string printed = sandbox.expect(3, run_programs(numbers)).out;
  sandbox.validate();
  std::vector<std::string> failed;
  for (const Result& result : sandbox.results().results) {
    if (result.status == Status::ok) continue;
    CHECK(result.finding.value_or(Reduction{}).construct == "popcount on uint");
    failed.push_back(to_string(result.bench_case.params.at("program")));
  }
  REQUIRE(failed.size() == 2);
  const std::string both = "compiler.random program=" + join(failed, ",");
  CHECK_CONTAINS(printed, "wrong " + both);
  CHECK_CONTAINS(printed, "2 failed: compiler.random (wrong)");
  CHECK_CONTAINS(sandbox.expect(0, "clgauge report r.json --format md").out,
                 both + " | wrong | reduced to popcount on uint");
  CHECK_CONTAINS(sandbox.expect(3, "clgauge compare good.json r.json").out, "likewise program=" + failed[1]);

  const std::string folder = "cd r.json.failures/*program=" + failed[0] + "* && ";
  CHECK(std::ranges::count(sandbox.expect(0, folder + "cat reduced.cl").out, '\n') <= 5);
  sandbox.expect(1, folder + "cc repro.c -lOpenCL && ./a.out");

  sandbox.write("known.txt", "compiler.random program=" + failed[0] +
                                 ", fail\ncompiler.random program=" + failed[1] + ", skip\n");
  sandbox.expect(0, run_programs(numbers, "--known known.txt -o known.json"));
  sandbox.heal();
  sandbox.expect(0, folder + "./a.out");
}

TEST_CASE("a comparison of hundreds of random kernels that all build faster is a few lines") {
  const Sandbox sandbox;
  sandbox.expect(0, run_programs("120"));
  Results run = sandbox.results();
  run.results.resize(300, run.results.at(0));
  for (int64_t number = 0; Result & result : run.results) result.bench_case.params["program"] = ++number;
  sandbox.write("old.json", results_text(run));
  for (Result& result : run.results) result.rounds.at(0).value /= 3;
  sandbox.write("new.json", results_text(run));
  const std::string text = sandbox.expect(0, "clgauge compare old.json new.json").out;
  CHECK_CONTAINS(text, "and 293 more");
  CHECK(std::ranges::count(text, '\n') < 15);
}

TEST_CASE("the compiler suite catches 18 of 20 planted miscompilations" * doctest::test_suite("slow")) {
  const std::vector<Miscompilation> planted{// For one type, and mostly only for some values.
                                            {"mad_sat", 3, "IS(long)", "a * b + c"},
                                            {"hadd", 2, "IS(uint)", "(uint)(a + b) >> 1"},
                                            {"rhadd", 2, "IS(char)", "(a + b + 1) >> 1"},
                                            {"clz", 1, "IS(ushort) && a == 0", "32"},
                                            {"mul_hi", 2, "IS(short)", "a * b >> 16"},
                                            {"sub_sat", 2, "IS(ulong)", "a - b"},
                                            {"popcount", 1, "IS(char)", "right + 24 * (a >> 7)"},
                                            {"max", 2, "IS(long)", "a > b ? a : b"},
                                            // For one width.
                                            {"add_sat", 2, "width == 16 && lane >= 8", "a + b"},
                                            {"abs", 1, "width == 8 && lane == 7", "a"},
                                            {"bitselect", 3, "width == 2 && lane == 1", "a & c | b & ~c"},
                                            {"select", 3, "width == 1", "c >> (bits - 1) ? b : a"},
                                            {"upsample", 2, "width == 4 && lane == 2", "b << bits | a"},
                                            // For one constant argument.
                                            {"rotate", 2, "is_constant && b % bits == 0", "0"},
                                            {"mul_hi", 2, "is_constant && b == 1", "0"},
                                            {"min", 2, "is_constant && b == 0", "0"},
                                            {"mul24", 2, "is_constant && (int)b < 0", "a * (b & 0xFFFFFF)"},
                                            {"mad_hi", 3, "is_constant && b == 0", "0"},
                                            // One barrier of a kernel.
                                            {"barrier", 0, "__COUNTER__ == 0"},
                                            {"barrier", 0, "__COUNTER__ == 2"}};
  size_t caught = 0;
  for (const Miscompilation& one : planted) {
    const auto result = first_to_catch(one);
    MESSAGE(one.function << " when " << one.when << ": "
                         << (result ? label(result->bench_case) + ", " +
                                          result->finding.value_or(Reduction{}).construct
                                    : "missed"));
    caught += result ? 1 : 0;
  }
  CHECK(caught >= 18);
}

TEST_CASE("a kernel that oclgrind cannot simulate is unsupported and not wrong") {
  Sandbox sandbox;
  sandbox.environment["OCL_ICD_VENDORS"] = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
  sandbox.shell(run_programs("113"));
  const Result result = sandbox.results().results.at(0);
  CHECK(result.status == Status::unsupported);
  CHECK_CONTAINS(result.message, "Oclgrind: Unsupported");
}

TEST_CASE("oclgrind finds no race and no bad access in random kernels" * doctest::test_suite("slow")) {
  Sandbox sandbox;
  // It cannot run all that the optimiser makes of them.
  wrap_worker(sandbox, "oclgrind --check-api --data-races --uniform-writes --build-options -cl-opt-disable");
  // Oclgrind gets some built-in functions wrong itself, so the verdicts are beside the point.
  sandbox.shell("bin/" + run_programs("1..100", "--timeout 10 -o r.json"));
  const Results results = sandbox.results();
  CHECK(std::ranges::count(results.results, Status::ok, &Result::status) > 50);
  CHECK(sandbox.read("worker.log").find("\tKernel:") == std::string::npos);
}

}  // namespace clgauge::test
