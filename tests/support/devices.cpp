#include "support/devices.hpp"

#include <set>

#include "base/errors.hpp"
#include "bench/check/memory_test.hpp"
#include "core/measure/digest.hpp"
#include "opencl/device.hpp"
#include "runner/plan/plan.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {

Device& pocl() {
  static const auto backend = opencl::make_backend();
  static const auto listed = backend->devices();
  static const auto device = backend->open(0);
  return *device;
}

Outcome test_memory(Workbench& workbench, uint64_t bytes, double allocation_seconds) {
  return execute(built_in(),
                 {.bench_case = {"check.memory", "portable"},
                  .memory_bytes = bytes,
                  .allocation_seconds = allocation_seconds},
                 workbench);
}

Outcome require_ok(Workbench& workbench, const Case& bench_case, uint64_t seed) {
  Outcome outcome = execute(built_in(), {.bench_case = bench_case, .seed = seed}, workbench);
  CHECK_MESSAGE(outcome.status == Status::ok, label(bench_case) << ": " << outcome.message << outcome.log);
  return outcome;
}

std::vector<Case> cases_of(const std::string& benchmark, const std::vector<std::string>& settings,
                           const std::string& variant) {
  return plan_cases(built_in(), load_suite("smoke"), {{benchmark}, {variant}, parse_settings(settings)});
}

Device& pocl_as_gpu() {
  DeviceInfo info = gpu("opencl", 32, 1024, 48, true);
  info.compute_units = 3;
  static PoclAs device(info);
  return device;
}

std::vector<Case> own_cases(const std::string& suite, const std::string& backend, bool with_intrinsic) {
  std::vector<Case> cases = plan_cases(built_in(), load_suite(suite), {});
  std::erase_if(cases, [&](const Case& bench_case) {
    return !built_in().runs_on(bench_case, backend) || built_in().variant_of(bench_case)->from_library ||
           (bench_case.variant == "intrinsic" && !with_intrinsic);
  });
  return cases;
}

std::vector<std::pair<Case, KernelSource>> kernels_for(const DeviceInfo& device,
                                                       const std::vector<std::string>& suites) {
  std::vector<std::pair<Case, KernelSource>> kernels{
      {{"the harness", "portable"}, Digester::source_for(device)}};
  for (const KernelSource& source : MemoryTest::sources_for(device)) {
    kernels.emplace_back(Case{"the memory test", "portable"}, source);
  }
  std::set<std::string> seen;
  for (const auto& suite : suites) {
    for (const Case& bench_case : own_cases(suite, device.backend, true)) {
      if (built_in().of(bench_case).reduce) continue;  // A random kernel is not written to be fast.
      try {
        for (const KernelSource& source : describe(built_in(), {.bench_case = bench_case}, device).kernels) {
          if (seen.insert(source.key()).second) kernels.emplace_back(bench_case, source);
        }
      } catch (const Unsupported&) {
        continue;
      }
    }
  }
  return kernels;
}

DeviceInfo gpu(const std::string& backend, size_t simd_width, size_t max_group_size, size_t local_kib,
               bool fp64) {
  return {.backend = backend,
          .type = "gpu",
          .compute_units = 64,
          .memory_bytes = size_t{16} << 30,
          .max_allocation_bytes = size_t{4} << 30,
          .local_memory_bytes = local_kib << 10,
          .max_group_size = max_group_size,
          .simd_width = simd_width,
          .fp64 = fp64,
          .fp16 = true,
          .fma = true,
          .denormals = true,
          .images = backend == "opencl"};
}

}  // namespace clgauge::test
