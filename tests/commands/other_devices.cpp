// clgauge on PoCL, dressed as other people's devices by tests/layer/profile_layer.cpp.

#include <algorithm>
#include <set>

#include "base/json.hpp"
#include "base/text.hpp"
#include "core/benchmark.hpp"
#include "results/device_match.hpp"
#include "results/result_fields.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

using Facts = std::map<std::string, std::string>;

const std::map<std::string, Facts>& profiles() {
  static const auto by_id = [] {
    std::map<std::string, Facts> all;
    JsonIn::parse(os::read_file(source_dir() / "tests/data/profiles.json", 1), "the profiles",
                  [&](const JsonIn& root) {
                    root.at("profiles").each_item([&](const JsonIn& profile) {
                      std::string id;
                      profile.required("id", id);
                      profile.required("facts", all[id]);
                    });
                  });
    return all;
  }();
  return by_id;
}

class Disguised : public Sandbox {
 public:
  /// An empty `id` keeps PoCL's own facts.
  explicit Disguised(const std::string& id, Facts changes = {}) : facts(std::move(changes)) {
    if (!id.empty()) facts.insert(profiles().at(id).begin(), profiles().at(id).end());
    for (const auto& [name, value] : facts) environment["AS_" + name] = value;
    environment["OPENCL_LAYERS"] = environment["LD_PRELOAD"] =
        fault_layer().replace_filename("libclgauge-profile-layer.so");
  }

  /// Runs one round into r.json, which must have no failure.
  std::vector<Result> run(const std::string& arguments) const {
    const Finished finished = shell("clgauge run -d opencl --rounds 1 -o r.json " + arguments);
    const bool any_unchecked = finished.out.find("rounds toward zero") != std::string::npos;
    REQUIRE_MESSAGE((finished.code == 0 || (finished.code == 4 && any_unchecked)),
                    finished.out << finished.err);
    return results().results;
  }
  bool lacks(const std::string& feature) const { return facts.contains(feature) && facts.at(feature) == "0"; }
  /// Whether the device lacks what a benchmark is about, or needs. PoCL has no fp16 to lend.
  bool is_excused(const Case& bench_case) const {
    const bool is_double = bench_case.category() == "fp64" || bench_case.has("type", "fp64");
    return bench_case.category() == "fp16" || (is_double && lacks("FP64")) ||
           (bench_case.category() == "int64" && lacks("INT64")) ||
           (bench_case.benchmark == "memory.image" && lacks("IMAGES")) ||
           (bench_case.benchmark == "ai.model" && facts.contains("GROUP") &&
            std::stoi(facts.at("GROUP")) < 16);
  }

  Facts facts;
};

bool has_note(const Result& result, const std::string& part) {
  return join(result.notes, "\n").find(part) != std::string::npos;
}

void require_each_category_measured(const Disguised& device, const std::string& arguments) {
  std::map<std::string, std::string> missing;
  std::set<std::string> measured;
  for (const Result& result : device.run("--suite smoke " + arguments)) {
    if (result.bench_case.variant != "portable" || device.is_excused(result.bench_case)) continue;
    // A category with several benchmarks must not rest on one of them.
    const bool is_about_larger_groups =
        result.bench_case.benchmark == "local.barrier" && result.message.starts_with("needs work-groups");
    const bool may_go_unmeasured =
        is_about_larger_groups || result.message.find("rounds toward zero") != std::string::npos;
    const std::string name = may_go_unmeasured ? result.bench_case.category() : result.bench_case.benchmark;
    missing[name] = result.message;
    if (result.status == Status::ok)
      measured.insert({result.bench_case.category(), result.bench_case.benchmark});
  }
  CHECK_FALSE(measured.empty());
  for (const auto& gap : missing)
    CHECK_MESSAGE(measured.contains(gap.first), gap.first << ": " << gap.second);
}

void walk_smoke(const std::vector<std::string>& ids) {
  for (const std::string& id : ids) {
    INFO(id);
    require_each_category_measured(Disguised(id), "");
  }
}

const std::vector<std::string> radeons{"7900xtx", "6700xt", "9070xt", "rusticl"};
const std::vector<std::string> intel_and_nvidia{"b580", "a750", "irisxe", "4090"};
const std::vector<std::string> phones{"g610", "g52", "adreno"};
const std::vector<std::string> boards{"v3d", "vc4", "powervr"};

TEST_CASE("smoke measures every benchmark as a Radeon" * doctest::test_suite("slow")) { walk_smoke(radeons); }
TEST_CASE("smoke measures every benchmark as an Intel GPU and a GeForce" * doctest::test_suite("slow")) {
  walk_smoke(intel_and_nvidia);
}
TEST_CASE("smoke measures every benchmark as a Mali and an Adreno" * doctest::test_suite("slow")) {
  walk_smoke(phones);
}
TEST_CASE("smoke measures every benchmark as a VideoCore and a PowerVR" * doctest::test_suite("slow")) {
  walk_smoke(boards);
}

TEST_CASE("every benchmark has a case of standard that fits each profile") {
  CHECK(profiles().size() == radeons.size() + intel_and_nvidia.size() + phones.size() + boards.size());
  for (const auto& profile : profiles()) {
    INFO(profile.first);
    const Disguised device(profile.first);
    std::set<std::string> fitting;
    JsonIn::parse(device.expect(0, "clgauge list --suite standard -d opencl --json").out, "the list",
                  [&](const JsonIn& root) {
                    root.at("devices").each_item([&](const JsonIn& listed) {
                      listed.at("cases").each_item([&](const JsonIn& item) {
                        Case bench_case;
                        item.read(bench_case);
                        if (bench_case.variant == "portable" && !item.find("unsupported"))
                          fitting.insert(bench_case.benchmark);
                      });
                    });
                  });
    for (const Benchmark* listed : built_in().listed()) {
      const Benchmark& benchmark = *listed;
      if (benchmark.standard.empty() || !benchmark.has_portable) continue;
      CHECK_MESSAGE(fitting.contains(benchmark.id) != device.is_excused({benchmark.id, "portable", {}}),
                    benchmark.id);
    }
  }
}

TEST_CASE("a device without 64-bit integers that rounds toward zero is measured and not blamed") {
  const Disguised device("vc4");
  require_each_category_measured(
      device,
      "--variant portable fp32.add fp32.fma int64 memory.copy math.reduce math.vector_add "
      "math.gemm crypto.aes string.match montecarlo launch.compile");
  const Results results = device.results();
  CHECK(result_of(results, "fp32.fma").status == Status::ok);
  CHECK(result_of(results, "montecarlo.circle").status == Status::ok);
  CHECK_CONTAINS(result_of(results, "int64.mad").message, "does not offer 64-bit integers");
  device.validate();
  // The same arithmetic is wrong on a device that promises to round to nearest.
  device.expect(3, "AS_FPCONFIG=14 AS_TRUNCATES=1 clgauge run fp32.fma -d opencl --suite smoke -o r.json");
}

TEST_CASE("pairs of words count as 64-bit integers do") {
  const std::string sums = R"(
    #define NO_INT64 1
    #include "shared/wide.h"
    __kernel void vector_add(__global uint* c, const __global uint* a, const __global uint* b, Wide count) {
      for (size_t i = 4 * get_global_id(0); i < min(4 * get_global_id(0) + 4, as_size(count)); ++i) {
        const Wide x = wide(a[i], b[i]), y = wide(b[i], a[i] >> 1);
        const ulong wanted_x = (ulong)b[i] << 32 | a[i], wanted_y = (ulong)(a[i] >> 1) << 32 | b[i];
        const bool right = as_ulong(wide_sum(x, y)) == wanted_x + wanted_y &&
                           as_ulong(wide_difference(x, y)) == wanted_x - wanted_y &&
                           as_ulong(wide_product(a[i], b[i])) == (ulong)a[i] * b[i] &&
                           word_from(x, i % 33) == (uint)(wanted_x >> i % 33);
        c[i] = a[i] + b[i] + !right;
      }
    })";
  const Sandbox sandbox;
  sandbox.write("kernels/math/vector_add.cl", sums);
  sandbox.expect(0, "clgauge run math.vector_add -d opencl --suite smoke --kernel-dir kernels -o r.json");
}

TEST_CASE("an unproven kernel's failure fails a run only if it was asked for or was right before") {
  const Disguised device("7900xtx");
  const auto use_kernel_of = [&](const std::string& sum) {
    device.write("kernels/arithmetic/dot_intrinsic.cl",
                 "INLINE uint add_dot(uint sum, uint a, uint b) { const int4 p = convert_int4(as_char4(a)) * "
                 "convert_int4(as_char4(b)); return " +
                     sum + "; }\n#include \"arithmetic/dot.h\"\n");
  };
  const std::string run = "clgauge run int8.dot -d opencl --suite smoke --set STEPS=1 --kernel-dir kernels ";
  use_kernel_of("sum + p.x + p.y + p.z + p.w");
  device.expect(0, run + "-o right.json");
  use_kernel_of("sum + p.x");
  CHECK_CONTAINS(device.expect(0, run + "-o r.json").out, "the fault may be clgauge's");
  device.validate();
  const Result failed = device.results().results.at(1);
  CHECK((failed.status == Status::wrong && failed.unproven));
  CHECK(failed.instruction == "v_dot4_i32_iu8");
  device.expect(3, "clgauge compare right.json r.json");
  device.expect(3, run + "--variant intrinsic -o named.json");
}

TEST_CASE("the embedded profile is held to its own bounds of error") {
  const std::string arguments = "fp32.special --suite smoke --set function=sqrt";
  const auto tolerance = [](const std::vector<Result>& results) {
    return results.at(0).check.value_or(Check{}).tolerance;
  };
  CHECK(tolerance(Disguised("", {{"PROFILE", "EMBEDDED_PROFILE"}}).run(arguments)) == 4);
  CHECK(tolerance(Disguised("").run(arguments)) == 3);
}

TEST_CASE("a case that is too large for the device is followed by a smaller one") {
  const Disguised device("adreno", {{"ALLOC", "16777216"}});
  const auto results = device.run("memory.write --suite standard");
  REQUIRE(results.size() == 2);
  CHECK(results[0].status == Status::unsupported);
  CHECK(results[1].bench_case.has("bytes", 8 << 20));
  CHECK(results[1].status == Status::ok);
  const std::string listed = device.expect(0, "clgauge list memory.write --suite standard -d opencl").out;
  CHECK_CONTAINS(listed, "1 case would run, and 1 would not");
  CHECK_CONTAINS(listed, "the device's allocation limit is 16.0 MiB");
  CHECK_CONTAINS(listed, "bytes=8MiB");

  device.expect(4, "clgauge run memory.write -d opencl --set bytes=512MiB,16MiB -o r.json");
  REQUIRE(device.results().results.size() == 2);
  CHECK_CONTAINS(device.results().results[1].message, "with its guard zones, needs 16.0 MiB and 8192 bytes");
}

TEST_CASE("string matching takes smaller work-groups where its default is too large") {
  const Disguised device("g52", {{"KERNEL_GROUP", "128"}});
  const auto results = device.run(
      "string.match --suite standard --set bytes=100000 --set patterns=1 --set group_size=256,384");
  CHECK(results.at(0).status == Status::ok);
  CHECK(has_note(results.at(0), "work-groups of 128 items"));
  CHECK(results.at(1).status == Status::unsupported);
}

TEST_CASE("a limit on the number of work-groups lengthens their work or is unsupported") {
  const auto results = Disguised("v3d").run(
      "memory.write math.vector_add --suite smoke --set GROUP=1 --set bytes=2MiB --set n=524288 --set "
      "timing=kernel");
  CHECK_CONTAINS(results.at(0).message, "refuses a launch of 131072 work-groups");
  CHECK(results.at(1).status == Status::ok);
}

TEST_CASE("sub-buffers follow a large alignment and padded strings lose nothing") {
  const Disguised device("4090", {{"ALIGN", "8192"}, {"PADDING", "3"}});
  CHECK(device.run("math.vector_add --suite smoke").at(0).status == Status::ok);
  CHECK(device.results().devices.at(0).name == "NVIDIA GeForce RTX 4090");
  CHECK(device.results().devices.at(0).fp64);
}

TEST_CASE("a device that fails a query or has only OpenCL 1.1 costs its sibling nothing") {
  const auto listed = [](const std::string& name, const std::string& value) {
    return Disguised("", {{"NAME", "first|second"}, {name, value}})
        .expect(0, "POCL_DEVICES='pthread pthread' clgauge devices")
        .out;
  };
  const std::string without_memory = listed("BAD_QUERY", "0x101F|0");
  CHECK_CONTAINS(without_memory, "opencl:0  second");
  CHECK_CONTAINS(without_memory, "first is left out: clGetDeviceInfo(0x101f)");
  CHECK_CONTAINS(listed("BAD_QUERY", "0x100C|0"), "opencl:1  second");  // No measurement needs the clock.
  const std::string old = listed("CVERSION", "OpenCL C 1.1|OpenCL C 1.2");
  CHECK_CONTAINS(old, "opencl:0  second");
  CHECK_CONTAINS(old, "needs OpenCL 1.2");
  CHECK_CONTAINS(old, "RUSTICL_ENABLE");
}

TEST_CASE("two cards with one UUID are told apart by their PCI addresses when they change places") {
  const Disguised device("", {{"UUID", "7"}, {"BUS", "3|4"}});
  const std::string run =
      "POCL_DEVICES='pthread pthread' clgauge run math.vector_add -d opencl --suite smoke --set "
      "timing=kernel ";
  device.expect(0, run + "-o old.json && AS_BUS='4|3' " + run + "-o new.json");
  const auto matches = match_devices(device.results("old.json").devices, device.results("new.json").devices);
  CHECK(matches.at(0).value_or(DeviceMatch{}).index == 1);
}

TEST_CASE("the faster alternative is kept for every round and for the other side of a gate") {
  Disguised device("",
                   {{"UNITS", "1"}, {"VECTOR", "1"}, {"LAUNCH_US", "50000"}, {"SLOW_OPTION", "-DFORM=1"}});
  const std::string selection = " fp32.fma -d opencl --suite quick --set width=4 --rounds 2 ";
  const auto form_in = [&](const char* file) {
    return device.results(file).results.at(0).kernel_parameters.at("FORM");
  };
  device.expect(0, "clgauge run" + selection + "-o r.json");
  CHECK(form_in("r.json") == 2);
  CHECK(device.results().results.at(0).alternatives.at(0).kernel_parameters.at("FORM") == 1);
  CHECK_CONTAINS(device.results().results.at(0).rerun, "--set FORM=2");
  device.validate();
  device.shell("AS_SLOW_OPTION=-DFORM=2 clgauge run --baseline r.json -o new.json");
  CHECK(form_in("new.json") == 2);
  device.shell("clgauge ab" + selection + "--b AS_SLOW_OPTION=-DFORM=2 -o r.json");
  CHECK(form_in("r.b.json") == 2);
  require_all_ok({.results = Disguised("").run("fp32.fma fp64.fma --suite smoke --set FORM=2")});
}

TEST_CASE("a limit follows the clock that a card holds and not the highest that NVML knows") {
  Disguised device("4090", {{"UUID", "1"}});
  device.environment.insert({{"NVML_CLOCK", "2730"}, {"NVML_MAX_CLOCK", "3105"}, {"NVML_REASONS", "4"}});
  device.environment["LD_LIBRARY_PATH"] = build_dir() / "tests/mock_nvml";
  const Result result = device.run("fp32.fma --suite quick --set width=4 --set STEPS=2 --set GROUP=1").at(0);
  CHECK(device.results().devices.at(0).clock_mhz == 2520);
  // The probe runs on the host's cores here, whose speed wanders.
  const double clock = result.rounds.at(0).clock_mhz.value_or(0);
  CHECK((clock > 0 && clock < 2730 * 1.1));
  CHECK(result.limit.value_or(0) == doctest::Approx(128 * 128 * 2 * clock / 1000));
}

TEST_CASE("a device with wide vectors gets the peak at that width too and the faster is its headline") {
  const Disguised device("", {{"VECTOR", "8"}, {"LAUNCH_US", "100000"}, {"SLOW_OPTION", "-DWIDTH=4"}});
  const std::string summary =
      device.expect(0, "clgauge run fp32.fma -d opencl --suite quick --rounds 1 --quiet -o r.json").out;
  CHECK(device.results().results.size() == 2);
  CHECK_CONTAINS(summary, "width=8");
}

TEST_CASE("a slow case gets one launch a round and a slower one a smaller size") {
  const Disguised device("", {{"LAUNCH_US", "400000"}, {"SLOW_OPTION", "-DSIDE=16"}});
  const auto results = device.run("math.gemm --variant naive --set type=fp32 --suite quick");
  REQUIRE(results.size() == 2);
  CHECK(results[0].status == Status::unsupported);
  CHECK_CONTAINS(results[0].message, "one launch would take about 13 s");
  CHECK(results[1].bench_case.has("n", 256));
  CHECK(results[1].status == Status::ok);
  CHECK(results[1].launches.value_or(Launches{}).timed == 1);
}

TEST_CASE("a variant that is too slow for the user's picture runs only if it is named") {
  const Disguised device("", {{"LAUNCH_US", "350000"}, {"SLOW_OPTION", "-DSIDE=16"}});
  device.python("families/images.py", "write_busy_picture", {"3", "512"});
  const auto results = device.run("image.denoise --suite quick --input busy.png");
  REQUIRE(results.size() == 2);
  CHECK(results[0].status == Status::ok);
  CHECK(results[1].status == Status::unsupported);
  CHECK_CONTAINS(results[1].message, "name its variant with --variant");
  CHECK(device.run("image.denoise --suite quick --input busy.png --variant naive").at(0).status ==
        Status::ok);
}

TEST_CASE("a driver whose profiling delays every command is timed without profiling") {
  const auto results =
      Disguised("", {{"PROFILING_US", "2000"}}).run("launch.latency --suite smoke --set kind=queued");
  CHECK(results.at(0).rounds.at(0).timer == "host");
  CHECK_FALSE(has_note(results.at(0), "disagree"));
}

TEST_CASE("data that a large cache can partly hold gets a note and no limit") {
  const Disguised device("7900xtx", {{"CACHE", "0"}});
  const auto results = device.run("memory.write memory.latency --suite smoke --set bytes=128MiB");
  for (const Result& result : results) {
    CHECK(has_note(result, "cache of 96 MiB can hold 75% of the data"));
    CHECK_FALSE(result.limit);
  }
}

TEST_CASE("a case far below the limit suggests the command that tunes it") {
  const Disguised device("4090", {{"UNITS", "1"}, {"MHZ", "1000000"}});
  const std::string command = "clgauge tune fp32.add -d opencl:0 -o tuning.json";
  device.run("fp32.add --suite smoke");
  CHECK_CONTAINS(join(device.results().run.warnings, "\n"), command);
  device.expect(0, command + " --budget 0.01");
  device.run("fp32.add --suite smoke --set PAIRS=1");
  CHECK(join(device.results().run.warnings, "\n").find(command) == std::string::npos);
}

TEST_CASE("a case that its own settings slow down suggests no tuning") {
  // A card whose cache is small enough for the case to have a limit.
  const Disguised device("4090", {{"NAME", "NVIDIA GeForce RTX 3090 Ti"}, {"SM", "86"}, {"CACHE", "0"}});
  const auto warnings_with = [&](const std::string& groups) {
    device.run("string.match --suite standard --variant portable --set patterns=1 --set groups=" + groups);
    return join(device.results().run.warnings, "\n");
  };
  CHECK_CONTAINS(warnings_with("128"), "clgauge tune string.match");
  CHECK(warnings_with("1").find("clgauge tune") == std::string::npos);
}

TEST_CASE("CLBlast is not given a product that would outlast a GPU's watchdog" *
          doctest::test_suite("slow")) {
  const Disguised device("", {{"UNIFIED", "1"}, {"LAUNCH_US", "100000"}});
  device.expect(4,
                "clgauge run math.gemm -d opencl --suite smoke --variant clblast --set type=fp32 --set "
                "n=1024 -o r.json");
  CHECK_CONTAINS(device.results().results.at(0).message, "a watchdog may reset this GPU");
}

}  // namespace
}  // namespace clgauge::test
