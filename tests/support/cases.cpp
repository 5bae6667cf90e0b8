#include "support/cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "core/benchmark.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// The axes that are sizes, each with an aligned value.
const std::map<std::string, int64_t> sizes{
    {"bytes", 64 << 10}, {"n", 128},        {"width", 256}, {"height", 8}, {"batch", 2},
    {"samples", 4096},   {"chains", 256},   {"length", 4},  {"rows", 512}, {"m", 128},
    {"k", 64},           {"columns", 8192}, {"tokens", 64}, {"heads", 4}};

/// Where that would not fill one work-group, would take another path, or would keep oclgrind too long.
const std::map<std::string, Params> own_sizes{{"math.reduce", {{"n", 65536}}},
                                              {"math.vector_add", {{"n", 4096}}},
                                              {"fft.1d", {{"n", 4096}}},
                                              {"crypto.aes", {{"bytes", 8192}}},
                                              {"image.histogram", {{"height", 48}}},
                                              {"image.denoise", {{"width", 8}}},
                                              {"irregular.scan", {{"n", 8192}}},
                                              {"irregular.sort", {{"n", 8704}}},
                                              {"ai.gemv", {{"rows", 8}}},
                                              {"ai.model", {{"model", "tiny"}}},
                                              {"ai.softmax", {{"rows", 2}}},
                                              {"ai.rmsnorm", {{"rows", 2}}},
                                              {"ai.attention", {{"batch", 1}}},
                                              {"physics.lbm", {{"n", 8}}},
                                              {"physics.nbody", {{"n", 256}}}};

}  // namespace

std::vector<Case> odd_size_cases(const std::vector<int64_t>& above_smallest, const std::string& backend,
                                 bool with_intrinsic) {
  std::vector<Case> cases;
  const Random random{2024};
  uint64_t draws = 0;
  for (const Case& smoke : own_cases("smoke", backend, with_intrinsic)) {
    for (const Axis& axis : built_in().find(smoke.benchmark)->axes) {
      if (!axis.range || !sizes.contains(axis.name)) continue;
      const auto [least, most, unit] = *axis.range;
      const auto in_smoke = std::get<int64_t>(smoke.params.at(axis.name));
      std::vector<int64_t> steps = above_smallest;
      steps.push_back(static_cast<int64_t>(random.bits(++draws) % (2 * in_smoke / unit)));
      for (const int64_t units : steps) cases.emplace_back(smoke).params[axis.name] = least + units * unit;
    }
  }
  return cases;
}

Case at_aligned_size(Case bench_case) {
  for (const Axis& axis : built_in().find(bench_case.benchmark)->axes) {
    if (!axis.range) continue;
    Value& value = bench_case.params.at(axis.name);
    // A size that is not listed above must still be small.
    const int64_t aligned =
        sizes.contains(axis.name) ? sizes.at(axis.name) : std::min<int64_t>(std::get<int64_t>(value), 4096);
    if (axis.accepts(aligned)) value = aligned;
  }
  if (own_sizes.contains(bench_case.benchmark)) {
    for (const auto& [name, value] : own_sizes.at(bench_case.benchmark)) bench_case.params.at(name) = value;
  }
  return bench_case;
}

std::vector<Case> aligned_gpu_cases() {
  std::set<Case> cases;
  for (const Case& standard : own_cases("standard")) {
    Case bench_case = at_aligned_size(standard);
    auto parameters =
        describe(built_in(), {.bench_case = standard}, gpu("opencl", 32, 1024, 48, true)).kernel_parameters;
    parameters.erase("ITERATIONS");
    if (bench_case == standard || parameters.empty() || bench_case.variant == "naive") continue;
    bench_case.params.insert(parameters.begin(), parameters.end());
    cases.insert(bench_case);
  }
  return {cases.begin(), cases.end()};
}

void require_gpu_parameters(const std::vector<Result>& results) {
  std::map<std::string, std::vector<std::string>> builds;
  for (const Result& result : results) {
    INFO(label(result.bench_case));
    for (const auto& [name, value] : result.bench_case.params) {
      if (is_kernel_parameter(name)) CHECK(result.kernel_parameters.at(name) == std::get<int64_t>(value));
    }
    auto& options = builds[result.bench_case.benchmark];
    for (const KernelRecord& kernel : result.kernels) options.push_back(kernel.build_options + " ");
  }
  const std::multimap<std::string, std::string> tilings{
      {"math.gemm", "REAL=float TILE_M=128 TILE_N=128 ITEM_M=16 ITEM_N=8 WIDTH=4 EDGES=0"},
      {"math.gemm", "REAL=double TILE_M=128 TILE_N=128 ITEM_M=8 ITEM_N=8 WIDTH=2 EDGES=0"},
      {"math.transpose", "REAL=float TILE=64 ROWS=32 WIDTH=4 ORDER=1 EDGES=0"},
      {"fft.1d", "SUB_N=4096 STAGES=3 GROUP=256"},
      {"image.convolve", "SIZE=5 COLUMNS=2 ROWS=8"},
      {"image.denoise", "COLUMNS=128 ROWS=8"},
      {"memory.read", "GROUP=1024 WIDTH=4 UNROLL=4 STREAMS=2"}};
  for (const auto& tiling : tilings) {
    if (!builds.contains(tiling.first)) continue;
    const auto has_all = [&](const std::string& options) {
      return std::ranges::all_of(split(tiling.second, ' '), [&](const std::string& macro) {
        return options.find("-D" + macro + " ") != std::string::npos;
      });
    };
    CHECK_MESSAGE(std::ranges::any_of(builds.at(tiling.first), has_all),
                  tiling.first << " was never built with " << tiling.second);
  }
}

std::string suite_of(const std::vector<Case>& cases) {
  std::vector<std::string> entries;
  for (const Case& bench_case : cases) {
    std::vector<std::string> settings;
    for (const auto& [name, value] : bench_case.params)
      settings.push_back(fmt::format(R"("{}": "{}")", name, to_string(value)));
    entries.push_back(fmt::format(R"({{"benchmarks": "{}", "variants": "{}", "set": {{{}}}}})",
                                  bench_case.benchmark, bench_case.variant, join(settings, ", ")));
  }
  return R"({"format": "clgauge-suite", "version": 1, "rounds": 1, "sample_seconds": 0, "cases": [)" +
         join(entries, ",\n") + "]}";
}

}  // namespace clgauge::test
