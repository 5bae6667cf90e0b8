// The registry's checks on the machine's own GPUs. They need neither PoCL, Python nor the source folder, and
// give a driver nothing but the calls of an ordinary run, or fewer.

#include <algorithm>
#include <iostream>

#include "base/text.hpp"
#include "core/benchmark.hpp"
#include "runner/health/plan.hpp"
#include "runner/plan/plan.hpp"
#include "runner/supervisor.hpp"
#include "runner/workers/discovery.hpp"
#include "support/cases.hpp"
#include "support/devices.hpp"
#include "support/machine.hpp"
#include "support/sandbox.hpp"
#include "support/work.hpp"

namespace clgauge::test {
namespace {

/// The first GPU of a backend. Without one, it prints the line by which ctest knows that the test is skipped.
std::optional<Target> gpu_or_skip(const std::string& backend) {
  const Discovery found = discover({backend}, machine_environment(), Seconds{60});
  const auto gpu =
      std::ranges::find_if(found.targets, [](const Target& target) { return target.info.type == "gpu"; });
  if (gpu != found.targets.end()) return *gpu;
  for (const Absence& absence : found.absences) REQUIRE_MESSAGE(!absence.is_fault, absence.text);
  std::cout << "SKIPPED: this machine has no GPU with " << backend << "\n";
  return std::nullopt;
}

/// Everything is known to work there, so a fallback or a refusal would hide a fault.
void require_all_of_hopper(const Results& results) {
  std::map<std::pair<std::string, std::string>, bool> libraries;
  for (const Result& result : results.results) {
    const Case& bench_case = result.bench_case;
    if (bench_case.has("wgmma", "yes") && !bench_case.has("type", "fp64") && result.status == Status::ok)
      CHECK_MESSAGE(result.instruction.starts_with("wgmma"), label(bench_case) << ": " << result.log);
    const bool is_absent = result.message.starts_with("clgauge was built without") ||
                           result.message.find("cannot open shared object") != std::string::npos;
    if (built_in().variant_of(bench_case)->from_library && !is_absent)
      libraries[{bench_case.benchmark, bench_case.variant}] |= result.status == Status::ok;
  }
  for (const auto& [variant, ran] : libraries) {
    const std::string name = variant.first + " " + variant.second;
    CHECK_MESSAGE(ran, name << " is installed, and ran no case");
  }
}

/// A library may be missing or refuse a size, and a device may lack an optional feature.
bool may_be_unsupported(const Result& result) {
  const auto mentions = [&](const char* feature) {
    return result.message.find(feature) != std::string::npos;
  };
  return result.status == Status::unsupported &&
         (built_in().variant_of(result.bench_case)->from_library || mentions("fp16") || mentions("fp64") ||
          mentions("images") || mentions("instruction") || mentions("out-of-order") ||
          mentions("only OpenCL"));
}

void run_registry_on(const std::string& backend) {
  const auto gpu = gpu_or_skip(backend);
  if (!gpu) return;
  std::vector<Case> cases = plan_cases(built_in(), load_suite("smoke"), {});
  std::ranges::copy(odd_size_cases({0}, backend, true), std::back_inserter(cases));
  std::ranges::copy(aligned_gpu_cases(), std::back_inserter(cases));
  // Skinny, small and large tiles, with split-K and without.
  std::ranges::copy(
      cases_of("matrix.gemm", {"type=fp16,int8", "wgmma=yes,no", "m=5,1100", "n=301,4100", "k=9000"},
               "intrinsic"),
      std::back_inserter(cases));
  std::erase_if(cases, [&](const Case& bench_case) { return !built_in().runs_on(bench_case, backend); });
  std::sort(cases.begin(), cases.end());
  cases.erase(std::unique(cases.begin(), cases.end()), cases.end());

  Sandbox sandbox;
  sandbox.environment = machine_environment();
  sandbox.write("cases.json", suite_of(cases));
  const Finished run = sandbox.shell(shell_word((build_dir() / "bin/clgauge").string()) +
                                     " run --suite cases.json -o r.json -d " + gpu->info.id);
  REQUIRE_MESSAGE(fs::exists(sandbox.path("r.json")), run.err);
  CHECK(run.code == 0);
  const Results results = sandbox.results();
  CHECK(results.results.size() == cases.size());
  require_all_ok(results, [](const Result& result) {
    // The aligned cases' parameters suit a GPU that takes large work-groups.
    const bool has_parameters = std::ranges::any_of(
        result.bench_case.params, [](const auto& param) { return is_kernel_parameter(param.first); });
    const bool exceeds_limit = has_parameters && result.status == Status::unsupported &&
                               result.message.find("the limit is") != std::string::npos;
    if (!exceeds_limit && !may_be_unsupported(result)) return false;
    std::cout << "unsupported: " << label(result.bench_case) << ": " << result.message << "\n";
    return true;
  });
  require_defined_work(results);
  if (gpu->info.architecture == "sm_90") require_all_of_hopper(results);
}

}  // namespace

TEST_CASE("every variant is right on a GPU through OpenCL and our kernels are at odd and aligned sizes" *
          doctest::test_suite("gpu")) {
  run_registry_on("opencl");
}

TEST_CASE("every variant is right on a GPU through CUDA and our kernels are at odd and aligned sizes" *
          doctest::test_suite("gpu")) {
  run_registry_on("cuda");
}

TEST_CASE("every benchmark's check can fail on a GPU through OpenCL" * doctest::test_suite("gpu")) {
  const auto gpu = gpu_or_skip("opencl");
  if (!gpu) return;
  Sandbox sandbox;
  sandbox.write("vendors/gpu.icd", gpu->driver.icd_library + "\n");
  sandbox.environment = machine_environment();
  sandbox.environment.erase("OCL_ICD_FILENAMES");
  sandbox.environment["OCL_ICD_VENDORS"] = sandbox.path("vendors/");
  sandbox.environment[gpu_index_variable] = std::to_string(gpu->index);
  const std::string out =
      sandbox.expect(0, shell_word(os::executable_path().string()) + " --source-file='*/checks_can_fail.cpp'")
          .out;
  CHECK_MESSAGE(out.find(" 0 passed") == std::string::npos, out);
}

TEST_CASE("peer copies between two contexts of one GPU are right in both directions" *
          doctest::test_suite("gpu")) {
  const auto gpu = gpu_or_skip("cuda");
  if (!gpu) return;
  Listener nobody;
  Supervisor supervisor(*gpu, {&built_in(), Seconds{60}}, nobody);
  REQUIRE(supervisor.open().outcome.status == Status::ok);
  for (const size_t from : {0, 1}) {
    Job job = PeerGroup{{"first", "second"}, {*gpu, *gpu}}.job(from, 1 - from);
    job.peers = {gpu->index, gpu->index};
    const Outcome outcome = supervisor.ask(protocol::Measure{job}).outcome;
    REQUIRE_MESSAGE(outcome.status == Status::ok, outcome.message);
    MESSAGE(outcome.rounds.at(0).value << " GB/s");
  }
}

}  // namespace clgauge::test
