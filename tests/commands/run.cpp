// `devices`, `list` and `run` on a driver that works.

#include <algorithm>

#include "base/statistics.hpp"
#include "base/text.hpp"
#include "core/benchmark.hpp"
#include "report/formats.hpp"
#include "runner/build_ahead.hpp"
#include "runner/campaign.hpp"
#include "runner/plan/plan.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

void require_whole_catalogue(const std::string& arguments) {
  const Sandbox sandbox;
  sandbox.expect(0, "clgauge run " + arguments);
  sandbox.expect(0, "mv clgauge-*.json r.json");
  sandbox.validate();
  const Results results = sandbox.results();
  CHECK(results.complete);
  require_all_ok(results, [](const Result& result) {
    if (result.bench_case.variant == "intrinsic") return result.message.starts_with("the device reports no ");
    return result.bench_case.category() == "fp16" &&
           result.message == "the driver does not offer fp16 on this device";
  });
  for (const Benchmark* listed : built_in().listed()) {
    const Benchmark& benchmark = *listed;
    // Only `full` sweeps the roofline, and random kernels have a suite of their own.
    if ((benchmark.id == "roofline.fp32" || benchmark.id == "compiler.random") &&
        results.run.suite == "quick")
      continue;
    CHECK(result_of(results, benchmark.id).device == "opencl:0");
  }
}

std::vector<std::string> arrival_order(const Finished& finished) {
  std::vector<std::string> order;
  for (const auto& line : split(finished.err, '\n')) {
    if (line.ends_with("B/s")) order.push_back(line.substr(0, 50));
  }
  return order;
}

}  // namespace

TEST_CASE("the smoke suite is all ok on PoCL and cpu:0 and its file fits the schema") {
  require_whole_catalogue("--suite smoke");
}

TEST_CASE("with no arguments the quick suite runs and is all ok" * doctest::test_suite("slow")) {
  require_whole_catalogue("");
}

TEST_CASE("a value is the median of its rounds and cpu:0 runs at most three unless it is named") {
  const Sandbox sandbox;
  const Finished finished =
      sandbox.expect(0, "clgauge run memory.triad --suite smoke --rounds 3 --seed 7 -o r.json");
  const Results results = sandbox.results();
  CHECK(results.run.seed == 7);
  CHECK(results.results.at(0).rounds.size() == 3);
  CHECK(results.results.at(1).rounds.size() == 3);
  CHECK(results.results.at(1).check.value_or(Check{}).is_oracle);
  sandbox.python("commands/run.py", "check_median");
  for (const char* part : {"triad bytes=70004", "B/s", "±", "×", "cpu:0"}) {
    CHECK_CONTAINS(finished.out, part);
  }
  CHECK_CONTAINS(finished.err, "Results are in r.json");

  sandbox.expect(0, "clgauge run memory.triad --suite smoke --rounds 2 -d cpu:0 --set threads=1,2 -o r.json");
  CHECK(sandbox.results().results.size() == 2);
  CHECK(sandbox.results().results.at(0).rounds.size() == 2);
}

TEST_CASE("the default suite is standard on a GPU and quick without one") {
  Sandbox sandbox;
  const std::string command = "clgauge run memory.write --set bytes=4KiB --rounds 1 -o r.json";
  sandbox.expect(0, command);
  CHECK(sandbox.results().run.suite == "quick");
  sandbox.inject("gpu");
  sandbox.expect(0, command);
  CHECK(sandbox.results().run.suite == "standard");
}

TEST_CASE("the seed decides the order of the cases") {
  const Sandbox sandbox;
  const std::string command = "clgauge run transfer -d opencl --suite smoke -o r.json --seed ";
  const auto first = arrival_order(sandbox.expect(0, command + "1"));
  CHECK(first.size() == 9);
  CHECK(first == arrival_order(sandbox.expect(0, command + "1")));
  CHECK(first != arrival_order(sandbox.expect(0, command + "2")));
}

TEST_CASE("NumPy reads the dump and the inputs are seeded and incompressible") {
  const Sandbox sandbox;
  const std::string command =
      "clgauge run math.gemm memory.copy --suite smoke --variant portable,reference --set type=fp32 -o "
      "r.json";
  sandbox.expect(0, command + " --dump 'a b' && " + command + " --dump other --seed 2");
  sandbox.python("commands/run.py", "check_dumps", {"a b", "other"});
}

TEST_CASE("--kernel-dir replaces the files that it has and an editor's BOM and CRLF change nothing") {
  const Sandbox sandbox;
  sandbox.expect(0, run_three());
  const std::string hash = result_of(sandbox.results(), "math.vector_add").kernels.at(0).source_hash;
  sandbox.edit_kernel("math/vector_add.cl", "//", "\xEF\xBB\xBF//");
  sandbox.expect(0, "sed -i 's/$/\\r/' kernels/math/vector_add.cl && " + run_three("--kernel-dir kernels"));
  CHECK(result_of(sandbox.results(), "math.vector_add").kernels.at(0).source_hash == hash);

  sandbox.edit_kernel("math/vector_add.cl", "a[i] + b[i]", "a[i] - b[i]");
  sandbox.expect(3, run_three("--kernel-dir kernels"));
  const Results results = sandbox.results();
  CHECK_CONTAINS(result_of(results, "math.vector_add").message, "3 of 4099 elements are wrong: c[4096]");
  CHECK(result_of(results, "math.vector_add").kernels.at(0).source_hash != hash);
  CHECK(result_of(results, "memory.copy").status == Status::ok);
}

TEST_CASE("bad arguments exit 2 with the cause and overwrite nothing") {
  const Sandbox sandbox;
  sandbox.write("r.json", "precious");
  sandbox.write("empty/other.txt", "");
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {"math.gem", "Did you mean math.gemm?"},
      {"-d opencl:9", "Did you mean opencl:0?"},
      {"-d 0", "Did you mean opencl:0"},
      {"math.gemm --set n=1,024", "a comma separates the values"},
      {"--round 3", "Did you mean --rounds?"},
      {"--rounds 0", "from 1 to 1000"},
      {"--rounds 2.5", "whole number"},
      {"--seed -1", "--seed"},
      {"--timeout nan", "--timeout takes a number"},
      {"--suite missing.json", "cannot read missing.json"},
      {"--kernel-dir missing", "is not a folder"},
      {"--kernel-dir empty", "replaces no kernel"},
      {"--dump r.json/x", "--dump: cannot write"},
      {"--strict", "--baseline"},
      {"--baseline r.json", "would overwrite the baseline"},
      {"--resume", "r.json is not JSON"}};
  for (const auto& [arguments, cause] : mistakes) {
    CHECK_CONTAINS(sandbox.expect(2, "clgauge run -o r.json " + arguments).err, cause);
    CHECK(sandbox.read("r.json") == "precious");
  }
  CHECK_CONTAINS(sandbox.expect(2, "clgauge rnu").err, "Did you mean run?");
  CHECK_CONTAINS(sandbox.expect(0, "clgauge run --help").out, "Examples:");
}

TEST_CASE("a run that measures nothing exits 4") {
  const Sandbox sandbox;
  sandbox.expect(4, "clgauge run transfer -d cpu -o r.json");
  sandbox.expect(4, "clgauge run memory.copy --set bytes=1TiB -o r.json");
  CHECK_CONTAINS(sandbox.results().results.at(0).message, "allocation limit");
  sandbox.validate();
}

TEST_CASE("devices and list print text and JSON and clgauge itself links no driver") {
  const Sandbox sandbox;
  CHECK_CONTAINS(sandbox.expect(0, "clgauge devices").out, "Portable Computing Language");
  CHECK_CONTAINS(sandbox.expect(0, "clgauge list math").out,
                 "variants: portable, naive, clblast, cublas, reference");
  CHECK_CONTAINS(sandbox.expect(0, "clgauge list --suite smoke").out, "bytes=70004");
  sandbox.expect(
      0, "clgauge devices --json >devices.json && clgauge list transfer --suite standard --json >list.json");
  sandbox.python("commands/run.py", "check_listings");
  sandbox.expect(1, "ldd \"$(which clgauge)\" | grep -iE 'opencl|cuda'");
  CHECK_CONTAINS(sandbox.expect(0, "OCL_ICD_VENDORS=libgone.so clgauge devices").out,
                 "libgone.so: cannot open shared object file");
}

TEST_CASE("PoCL without a writable HOME is reported with the cause and the remedy") {
  const Sandbox sandbox;
  sandbox.write("file", "");
  const std::string homeless = "env -u POCL_CACHE_DIR -u XDG_CACHE_HOME HOME=$PWD/file clgauge ";
  const std::string cause = "cannot write its kernel cache in " + sandbox.path("file/.cache").string();
  const std::string warning = sandbox.expect(4, homeless + "run memory.write --suite smoke -o r.json").err;
  CHECK_CONTAINS(warning, cause);
  CHECK_CONTAINS(warning, "Set POCL_CACHE_DIR or HOME");
  CHECK_CONTAINS(sandbox.results().run.warnings.at(0), cause);
  CHECK_CONTAINS(sandbox.expect(0, homeless + "devices").out, cause);
  CHECK_CONTAINS(sandbox.expect(2, homeless + "run -d opencl").err, cause);
  CHECK_CONTAINS(sandbox.expect(4, homeless + "tune -o t.json").err, cause);
}

TEST_CASE("a sweep that spells a power of two with thousands separators gets a warning") {
  const std::string command = "clgauge run math.vector_add -d cpu --suite smoke -o r.json --set n=";
  CHECK_CONTAINS(Sandbox{}.expect(0, command + "16,384").err,
                 "is a sweep over 2 values. For one value, write n=16384");
  CHECK(Sandbox{}.expect(0, command + "64,128").err.find("is a sweep") == std::string::npos);
}

TEST_CASE("only variables that steer drivers are recorded") {
  const Sandbox sandbox;
  sandbox.expect(0, "POCL_TOKEN=hunter2 POCL_AFFINITY=0 " + run_three());
  CHECK(sandbox.results().run.environment.at("POCL_AFFINITY") == "0");
  CHECK(sandbox.read("r.json").find("hunter2") == std::string::npos);
}

TEST_CASE("a terminal gets a progress bar and colour unless NO_COLOR is set and a log gets plain lines") {
  const Sandbox sandbox;
  const std::string on_terminal = "script -qec " + shell_word(run_three()) + " /dev/null";
  const std::string coloured = sandbox.expect(0, "TERM=xterm NO_COLOR= " + on_terminal).out;
  CHECK_CONTAINS(coloured, " left");
  CHECK_CONTAINS(coloured, "\x1b[1m");
  const std::string plain = sandbox.expect(0, "TERM=xterm NO_COLOR=1 " + on_terminal).out;
  CHECK_CONTAINS(plain, " left");
  CHECK(plain.find("\x1b[0m") == std::string::npos);
  const Finished logged = sandbox.expect(0, run_three());
  CHECK((logged.out + logged.err).find_first_of("\x1b\r") == std::string::npos);
}

TEST_CASE("an installed tree runs through a symbolic link") {
  const Sandbox sandbox;
  sandbox.expect(0, "cmake --install " + shell_word(build_dir().string()) +
                        " --prefix \"$PWD/old\" && mv old 'new place' && " +
                        "ln -s 'new place/bin/clgauge' link && ./link run -o r.json" + three_cases);
  CHECK(sandbox.results().results.size() == 3);
}

TEST_CASE("plain cmake builds it with no CUDA and no optional library" * doctest::test_suite("slow")) {
  const Sandbox sandbox;
  sandbox.expect(
      0, "cmake -S " + shell_word(source_dir().string()) + " --preset minimal -B b && cmake --build b");
  sandbox.expect(4, "b/bin/clgauge run math.gemm --suite smoke --variant portable,clblast -o r.json");
  CHECK(sandbox.results().results.back().message == "clgauge was built without clblast");
  CHECK_CONTAINS(sandbox.expect(0, "b/bin/clgauge devices").out,
                 "cuda: clgauge was built without this backend");
}

TEST_CASE("kernels that are built ahead reach the driver's cache and a failed build costs no other") {
  Sandbox sandbox;
  sandbox.environment["POCL_CACHE_DIR"] = sandbox.path("cache");
  sandbox.edit_kernel("math/vector_add.cl", "__kernel", "nonsense");
  std::vector<Job> jobs;
  for (const char* benchmark : {"math.vector_add", "memory.copy", "memory.latency", "crypto.sha1"}) {
    jobs.push_back({.bench_case = cases_of(benchmark, {}).at(0), .kernel_dir = sandbox.path("kernels")});
  }
  const Target target = discover({"opencl"}, sandbox.environment, Seconds{60}).targets.at(0);
  const auto times = build_ahead(target, jobs, 2, {&built_in(), Seconds{120}}, [] {});
  CHECK(times.size() == 3);
  CHECK_FALSE(times.contains(jobs[0].bench_case));
  CHECK(times.at(jobs[3].bench_case) > 0);
  CHECK(sandbox.expect(0, "find cache -name program.bc | wc -l").out == "3\n");
  CHECK(sandbox.survivors() == 0);
}

TEST_CASE("cases are built ahead by one worker if they share a source and otherwise apart") {
  std::vector<Job> jobs;
  for (const Case& bench_case : cases_of("ai.gemv", {"weights=fp16,q4", "rows=64,128,256"})) {
    if (bench_case.variant == "portable") jobs.push_back({.bench_case = bench_case});
  }
  const auto lots = lots_to_build(built_in(), jobs, gpu("opencl", 32, 1024, 48, true));
  REQUIRE(lots.size() == 2);
  for (const auto& lot : lots) {
    REQUIRE(lot.size() == 3);
    for (const Job& job : lot)
      CHECK(job.bench_case.params.at("weights") == lot[0].bench_case.params.at("weights"));
  }
}

TEST_CASE("brief has cases of standard that fill the summary and it gets no score") {
  const auto standard = plan_cases(built_in(), load_suite("standard"), {});
  Results run{.complete = true, .run = {.suite = "brief", .kind = SuiteKind::brief}};
  enlist(built_in(), run, {.id = "opencl:0", .backend = "opencl", .type = "gpu", .name = "Card"},
         plan_cases(built_in(), load_suite("brief"), {}), 1);
  for (Result& result : run.results) {
    CHECK_MESSAGE(std::ranges::count(standard, result.bench_case) == 1, label(result.bench_case));
    result.status = Status::ok;
    result.rounds = {{.value = 100, .seconds = {1}}};
  }
  const std::string text = run_text(run, {}, false);
  for (const char* figure : {"fp32 FMA", "fp64 FMA", "GEMM fp32", "matrix fp16", "memory bandwidth",
                             "host to device", "device to host"}) {
    CHECK_CONTAINS(text, figure);
  }
  CHECK_MESSAGE(lower_case(text).find("score") == std::string::npos, text);
}

TEST_CASE("a copy of the quick suite has its scores even without a kind") {
  const Sandbox sandbox;
  sandbox.write("mine.json", os::read_file(source_dir() / "data/suites/quick.json", 1));
  CHECK_CONTAINS(
      sandbox
          .expect(
              0,
              R"(sed -i 's/ "kind": "quick",//' mine.json && clgauge run math.transpose -d opencl --variant portable --rounds 1 )"
              "--suite mine.json -o r.json")
          .out,
      "1000 is a quick run");
}

TEST_CASE("the host gets enough rounds for a speed-up and with fewer none is shown") {
  const Sandbox sandbox;
  const std::string run = "clgauge run math.transpose --suite smoke --set type=fp32 -o r.json --rounds ";
  CHECK_CONTAINS(sandbox.expect(0, run + "4").out, "× speed-up");
  CHECK(sandbox.results().run.rounds.at("cpu:0") == 3);
  CHECK(sandbox.expect(0, run + "2 && clgauge report r.json --format md").out.find("×") == std::string::npos);
}

TEST_CASE("a long run begins with its headline figures and soon says how long it will take") {
  const Sandbox sandbox;
  const std::string log =
      sandbox
          .expect(0,
                  "clgauge run math.vector_add fp32.fma -d opencl --suite smoke --variant portable "
                  "--set timing=kernel --set n=1..100 -o r.json")
          .err;
  CHECK(log.find("fp32.fma") < log.find("math.vector_add"));
  CHECK_CONTAINS(log, "round 1, about ");
}

}  // namespace clgauge::test
