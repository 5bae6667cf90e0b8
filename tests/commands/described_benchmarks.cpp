// A results file describes its benchmarks, and is read by that description alone.

#include "base/text.hpp"
#include "core/benchmark.hpp"
#include "report/summary.hpp"
#include "results/installed_files.hpp"
#include "results/results_file.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// A run of a benchmark that no build has. Its axes are not in alphabetical order.
Results future_run(double gpu_speed = 400) {
  Results results{
      .complete = true,
      .run = {.host = "node", .suite = "standard"},
      .devices = {{.id = "opencl:0", .backend = "opencl", .type = "gpu", .name = "Card"},
                  {.id = "cpu:0", .backend = "cpu", .type = "cpu", .name = "CPU", .compute_units = 8}}};
  results.benchmarks.add({.id = "future.sort",
                          .summary = "Sorts what is yet to come",
                          .axes = {{.name = "size", .in_bytes = true},
                                   {.name = "keys"},
                                   {.name = "order", .default_value = "random", .hidden_when_default = true}},
                          .variants = {{.name = "portable", .axes = {{"radix", AxisRole::setting, 8}}},
                                       {.name = "sortlib", .from_library = true},
                                       {.name = "reference", .axes = {{"threads", AxisRole::threads}}}}});
  const auto add = [&](const std::string& device, const std::string& variant, Params params, double value) {
    params.insert({{"size", 64 << 20}, {"keys", "u32"}, {"order", "random"}});
    Result& result = results.results.emplace_back();
    result.device = device;
    result.bench_case = {"future.sort", variant, params};
    result.unit = "GB/s";
    result.rerun = "clgauge run future.sort";
    result.status = Status::ok;
    result.rounds.assign(5, {.value = value});
  };
  add("opencl:0", "portable", {{"radix", 8}}, gpu_speed);
  add("opencl:0", "portable", {{"radix", 4}}, 300);
  add("opencl:0", "sortlib", {}, 800);
  add("cpu:0", "reference", {{"threads", 8}}, 10);
  return results;
}

}  // namespace

TEST_CASE("a benchmark that this build does not know is reported with its own labels and rows") {
  REQUIRE(built_in().find("future.sort") == nullptr);
  const Sandbox sandbox;
  sandbox.write("r.json", results_text(future_run()));
  sandbox.expect(0, "clgauge report r.json -o r.md");
  const std::string report = sandbox.read("r.md");
  CHECK_CONTAINS(report, "Sorts what is yet to come.");
  CHECK_CONTAINS(report,
                 "| size=64MiB keys=u32 radix=4 plain OpenCL | GB/s | 300.0 ±0.0% |  |\n"
                 "| size=64MiB keys=u32 plain OpenCL | GB/s | 400.0 ±0.0% | 10.00 ±0.0% |\n"
                 "| size=64MiB keys=u32 \\[sortlib\\] | GB/s | 800.0 ±0.0% |  |\n\n");
  CHECK_CONTAINS(report, "| future | 40.0× |");
  CHECK_CONTAINS(report,
                 "| future.sort size=64MiB keys=u32 | sortlib (OpenCL) | GB/s | 800.0 ±0.0% | 2.00× |");
  const std::string summary = summary_text(sandbox.results(), {});
  CHECK_CONTAINS(summary, "sort size=64MiB keys=u32 radix=4");
  CHECK_CONTAINS(summary, "30×");
}

TEST_CASE("compare and fleet label a benchmark that this build does not know") {
  const Sandbox sandbox;
  for (const std::string name : {"a", "b", "c"}) sandbox.write(name + ".json", results_text(future_run()));
  sandbox.write("slow.json", results_text(future_run(200)));
  for (const char* command : {"compare a.json slow.json", "compare a.json slow.json --format md",
                              "compare a.json slow.json --format junit", "fleet ."}) {
    CHECK_CONTAINS(sandbox.expect(1, std::string("clgauge ") + command).out,
                   "future.sort size=64MiB keys=u32 radix=8");
  }
}

TEST_CASE("of a sweep only the problems that the file gives for the suite count in a speed-up") {
  Results results = future_run();
  BenchmarkInfo benchmark = *results.benchmarks.find("future.sort");
  benchmark.suite_problems["standard"] = {
      results.benchmarks.problem_of(results.results[0].bench_case).params};
  results.benchmarks = {};
  results.benchmarks.add(benchmark);
  for (const int size : {1, 2, 3}) {
    for (Result result : future_run(1).results) {
      result.bench_case.params["size"] = size;
      results.results.push_back(result);
    }
  }
  const Sandbox sandbox;
  sandbox.write("r.json", results_text(results));
  sandbox.expect(0, "clgauge report r.json -o r.md");
  CHECK_CONTAINS(sandbox.read("r.md"), "| future | 40.0× |");
}

TEST_CASE("a file's description of a benchmark counts before this build's and the release's") {
  Results results = future_run();
  results.results.resize(1);
  results.results[0].bench_case = {"memory.copy", "portable", {{"bytes", 1024}}};
  const Sandbox sandbox;
  sandbox.write("released.json", results_text(results));
  CHECK_CONTAINS(sandbox.expect(0, "clgauge report released.json").out, "\nbytes=1KiB ");
  results.benchmarks.add({.id = "memory.copy", .axes = {{.name = "bytes"}}});
  sandbox.write("own.json", results_text(results));
  CHECK_CONTAINS(sandbox.expect(0, "clgauge report own.json").out, "\nbytes=1024 ");
}

TEST_CASE("a faulty description of a benchmark is refused with its place") {
  const Sandbox sandbox;
  sandbox.write("r.json", results_text(future_run()));
  sandbox.python("commands/described_benchmarks.py", "write_faulty_descriptions");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge report twice.json").err,
                 ".benchmarks[1] has the id of an earlier benchmark");
  CHECK_CONTAINS(sandbox.expect(2, "clgauge report role.json").err,
                 ".benchmarks[0].axes[1].role must be problem, setting or threads");
}

TEST_CASE("a run and both sides of ab and a resumed file of the release describe their benchmarks") {
  const Sandbox sandbox;
  sandbox.expect(0, run_three("--rounds 1"));
  // On a busy host one round on each side may differ by any amount.
  CHECK(sandbox.shell(std::string("clgauge ab") + three_cases + " --rounds 1 -o ab.json --b UNUSED=1").code <=
        1);
  sandbox.python("commands/described_benchmarks.py", "write_unfinished_run_without_descriptions",
                 {"resumed.json"});
  sandbox.expect(0, "clgauge run --resume -o resumed.json");
  for (const char* name : {"r.json", "ab.a.json", "ab.b.json", "resumed.json"}) {
    sandbox.validate(name);
    sandbox.python("commands/described_benchmarks.py", "check_descriptions", {name});
  }
}

TEST_CASE("every benchmark of the reference runs is described") {
  for (const char* suite : {"quick", "standard"}) {
    const Results reference = load_reference_run(suite);
    REQUIRE_FALSE(reference.results.empty());
    for (const Result& result : reference.results) {
      CHECK_MESSAGE(reference.benchmarks.variant_of(result.bench_case) != nullptr,
                    result.bench_case.benchmark << " needs an entry in the field benchmarks of " << suite);
    }
  }
}

TEST_CASE("the table of the released benchmarks never changes") {
  CHECK(stable_hash_hex(os::read_file(source_dir() / "data/benchmarks-0.1.0.json", 1)) == "ed4eff41d9d6a04c");
}

}  // namespace clgauge::test
