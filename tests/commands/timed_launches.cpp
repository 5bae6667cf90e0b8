// Drivers and kernels that cheat or err only in launches that are timed.

#include <fmt/format.h>

#include <thread>

#include "base/text.hpp"
#include "core/benchmark.hpp"
#include "runner/plan/plan.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// A kernel parameter is given, so that no alternative is tried.
constexpr const char* gemm =
    "clgauge run math.gemm -d opencl --variant portable --suite quick --set n=128 --set type=fp32 "
    "--set TILE_K=16 -o r.json";

/// Every `step`th of the `smoke` cases that give PoCL commands, libraries' included.
std::vector<Case> registry_cases(size_t step) {
  std::vector<Case> cases;
  for (size_t seen = 0; const Case& bench_case : plan_cases(built_in(), load_suite("smoke"), {})) {
    // PoCL has no fp16, and to map a buffer it has nothing to do.
    if (!built_in().runs_on(bench_case, "opencl") || bench_case.category() == "fp16" ||
        bench_case.has("host", "mapped"))
      continue;
    if (bench_case.variant != "intrinsic" && seen++ % step == 0) cases.push_back(bench_case);
  }
  return cases;
}

/// A loop count of 1 makes a peak kernel's launches short enough to be batched.
std::string command_for(const Case& bench_case) {
  std::string command = "clgauge run -d opencl --suite smoke -o r.json " + bench_case.benchmark +
                        " --variant " + bench_case.variant;
  for (const auto& [name, value] : bench_case.params)
    command += " --set " + shell_word(name + "=" + to_string(value));
  const bool loops = describe(built_in(), {.bench_case = bench_case}, pocl().info())
                         .kernel_parameters.contains("ITERATIONS");
  return loops ? command + " --set ITERATIONS=1" : command;
}

size_t strikes_in(const Sandbox& sandbox) {
  return fs::exists(sandbox.path("struck")) ? sandbox.read("struck").size() : 0;
}

/// A case whose batches are single launches may give a fault no chance, but most do.
void require_caught(const std::vector<Case>& cases, const std::string& fault, const std::string& options) {
  size_t struck = 0;
  for (size_t seed = 0; const Case& bench_case : cases) {
    Sandbox sandbox;
    sandbox.inject(fault);
    sandbox.environment["FAULT_SEED"] = std::to_string(++seed);
    const Finished finished = sandbox.shell(command_for(bench_case) + " " + options);
    INFO(fault << " in " << label(bench_case) << ": " << finished.err);
    const Result result = sandbox.results().results.at(0);
    CHECK(result.status == (strikes_in(sandbox) > 0 ? Status::wrong : Status::ok));
    if (strikes_in(sandbox) > 0) ++struck;
  }
  CHECK_MESSAGE(2 * struck > cases.size(), fault);
}

void require_skips_caught(const std::vector<Case>& cases) {
  for (const char* fault : {"skips_every_second", "skips_all_but_first", "skips_a_tenth"}) {
    require_caught(cases, fault, "--rounds 5");
  }
}

/// Keeps every core busy for as long as it lives.
std::vector<std::jthread> busy_host() {
  std::vector<std::jthread> spinners(2 * os::core_count());
  for (auto& spinner : spinners) {
    spinner = std::jthread([](const std::stop_token& stop) {
      while (!stop.stop_requested()) continue;
    });
  }
  return spinners;
}

void require_ok_on_a_busy_host(const std::string& cases) {
  const Sandbox sandbox;
  const std::string command = "clgauge run -d opencl --suite smoke -o r.json " + cases;
  sandbox.expect(0, command);  // It fills PoCL's cache.
  const auto spinners = busy_host();
  sandbox.expect(0, command + " --rounds 20");
  for (const Result& result : sandbox.results().results) {
    CHECK_MESSAGE((result.rounds.size() == 20 || result.bench_case.category() == "fp16" ||
                   result.bench_case.variant == "intrinsic"),
                  label(result.bench_case));
  }
}

Result run_edited(const std::string& command, const std::string& file, const std::string& from,
                  const std::string& to) {
  const Sandbox sandbox;
  sandbox.edit_kernel(file, from, to);
  sandbox.shell(command + " --kernel-dir kernels");
  return sandbox.results().results.at(0);
}

void require_shortcuts_caught(const std::string& selection, size_t cases) {
  const std::string command =
      "clgauge run fp32.special -d opencl --set ITERATIONS=64 --rounds 1 -o r.json --kernel-dir kernels " +
      selection;
  const std::map<std::string, std::string> shortcuts{
      {"part += APPLY(x);", "if (term == 15) part = TERMS * APPLY(x + step / 2);"},
      {"sum += part;", "sum = iterations * part; break;"}};
  for (const auto& [from, to] : shortcuts) {
    const Sandbox sandbox;
    sandbox.edit_kernel("arithmetic/special.cl", from, to);
    sandbox.expect(3, command);
    CHECK(sandbox.results().results.size() == cases);
    for (const Result& result : sandbox.results().results) {
      CHECK_MESSAGE(result.status == Status::wrong, label(result.bench_case) << " with " << to);
    }
  }
}

}  // namespace

TEST_CASE("a driver that skips timed commands is wrong in a sample of the registry") {
  require_skips_caught(registry_cases(11));
}

TEST_CASE("a driver that skips timed commands is wrong in every case" * doctest::test_suite("slow")) {
  require_skips_caught(registry_cases(1));
}

TEST_CASE("one flipped bit in one command of 50 is wrong under sustain in a sample of the registry") {
  require_caught(registry_cases(11), "flips_a_bit", "--sustain 0.3");
}

TEST_CASE("one flipped bit in one command of 50 is wrong under sustain in every case" *
          doctest::test_suite("slow")) {
  require_caught(registry_cases(1), "flips_a_bit", "--sustain 0.3");
}

TEST_CASE("a failure under sustain gives the count and the first wrong element and when") {
  Sandbox sandbox;
  sandbox.inject("flips_a_bit");
  sandbox.environment["FAULT_ONCE"] = "yes";  // The second process, which pins the blame, is spared.
  sandbox.expect(3, gemm + std::string(" --sustain 0.5"));
  const Result once = sandbox.results().results.at(0);
  const Launches launches = once.launches.value_or(Launches{});
  CHECK(launches.wrong == 1);
  CHECK(launches.checked == launches.timed);
  CHECK_CONTAINS(once.message, fmt::format("1 of the {} launches that were checked is wrong, the first 0.",
                                           launches.checked));
  CHECK_CONTAINS(once.message, "s after the timing began. In it, 1 of 16384 elements is wrong: c[0] is ");
  CHECK(once.differences.at(0).index == 0);
  sandbox.validate();

  sandbox.inject("flips_a_bit");
  sandbox.environment.erase("FAULT_ONCE");
  sandbox.expect(3, gemm + std::string(" --sustain 0.5"));
  const Launches many = sandbox.results().results.at(0).launches.value_or(Launches{});
  CHECK(many.wrong == (many.timed + 53 - 25) / 53);
}

TEST_CASE("an honest driver on a busy host is ok in 20 rounds of 20") {
  require_ok_on_a_busy_host("math.vector_add memory.latency math.reduce --set type=fp32");
}

TEST_CASE("an honest driver on a busy host is ok in 20 rounds of 20 of every case" *
          doctest::test_suite("slow")) {
  require_ok_on_a_busy_host("");
}

TEST_CASE("a busy host marks the CPU's results and gets a warning that a comparison repeats") {
  const Sandbox sandbox;
  const auto spinners = busy_host();
  const Finished finished =
      sandbox.expect(0, "clgauge run fp32.fma -d cpu:0 --rounds 1 --sustain 0.5 -o r.json");
  CHECK_CONTAINS(finished.err, "cpu:0 was disturbed by other processes on the host's cores");
  CHECK(sandbox.results().results.at(0).disturbed);
  sandbox.validate();
  CHECK_CONTAINS(sandbox.expect(0, "clgauge compare r.json r.json").err,
                 "other processes on the host's cores");
}

TEST_CASE("a case has 64 of its launches checked or all of them") {
  const Sandbox sandbox;
  for (const char* rounds : {"1", "5"}) {
    sandbox.expect(0,
                   "clgauge run memory.write memory.latency fp32.add fft.1d -d opencl -d cpu:0 --suite smoke "
                   "-o r.json --rounds " +
                       std::string(rounds));
    for (const Result& result : sandbox.results().results) {
      const Launches launches = result.launches.value_or(Launches{});
      CHECK(launches.timed >= 2 * result.rounds.size());
      CHECK_MESSAGE(launches.checked >= std::min<uint64_t>(launches.timed, 64), label(result.bench_case));
      CHECK(launches.wrong == 0);
    }
  }
}

TEST_CASE("a kernel that works only when its output is poison is wrong") {
  for (const char* is_poison : {"as_uint(c[0]) == 0x7FF57FF5", "isnan(c[0])"}) {
    const std::string start = "  const size_t quad = get_global_id(0);";
    const Result result =
        run_edited("clgauge run math.vector_add -d opencl --suite smoke --set timing=kernel -o r.json",
                   "math/vector_add.cl", start,
                   fmt::format("{0} if (4 * quad >= n) return;\n"
                               "{{ __global float* all = (__global float*)c; const float c[1] = {{all[4 * "
                               "quad]}}; if (!({1})) return; }}",
                               start, is_poison));
    CHECK(result.status == Status::wrong);
    CHECK_CONTAINS(result.message, "launches that were checked");
  }
}

TEST_CASE("a circle that computes only the slices that the first round rechecks is wrong in the second") {
  constexpr size_t slices = 977;
  const Random first_round{Random{Random{1}.bits(stable_hash("slices"))}.bits(0)};
  std::string rechecked = fmt::format("slice == {}", slices - 1);
  for (size_t i = 1; i < 16; ++i) rechecked += fmt::format(" || slice == {}", first_round.bits(i) % slices);
  const Result result = run_edited(
      "clgauge run montecarlo.circle -d opencl --suite quick --set samples=1e6 -o r.json",
      "montecarlo/circle.cl", "hits[slice] = sum;", "hits[slice] = " + rechecked + " ? sum : 804;");
  CHECK(result.status == Status::wrong);
  CHECK(result.rounds.size() == 1);
}

TEST_CASE("a special function that lets one call stand for others is wrong") {
  require_shortcuts_caught("--suite smoke --set function=sqrt,native_log", 2);
}

TEST_CASE("every special function that lets one call stand for others is wrong" *
          doctest::test_suite("slow")) {
  require_shortcuts_caught("--suite full", 14);
}

TEST_CASE("a case that needs more than ulimit allows is unsupported") {
  const Sandbox sandbox;
  for (const char* limit : {"-v 2000000", "-d 1500000"}) {
    sandbox.expect(
        0, fmt::format("ulimit {}; POCL_MAX_PTHREAD_COUNT=2 OMP_NUM_THREADS=2 clgauge run memory.copy "
                       "--variant portable,reference --suite smoke --set bytes=4KiB,768MiB -o r.json",
                       limit));
    for (const Result& result : sandbox.results().results) {
      CHECK(result.status == (result.bench_case.has("bytes", 4096) ? Status::ok : Status::unsupported));
      if (result.status != Status::ok) CHECK_CONTAINS(result.message, "limit");
    }
  }
}

}  // namespace clgauge::test
