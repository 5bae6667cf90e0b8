#include "cpu_ref/irregular/scan.h"

#include "bench/irregular/look_back.hpp"
#include "bench/parameters.hpp"
#include "bench/register_file.hpp"

namespace clgauge {
namespace {

/// A group holds its tile in registers while it looks back, so larger tiles keep more loads in flight.
size_t declare_tile(Run& run, size_t n, size_t group) {
  const DeviceInfo& device = run.device();
  const auto local_bytes = [=](size_t unroll) {
    return (group * unroll + 4) * sizeof(uint32_t) + scan_space_bytes(group);
  };
  size_t most = has_large_register_file(device) ? 9 : 5;
  while (most > 1 && local_bytes(most) > device.local_memory_bytes) most -= 2;
  const size_t unroll =
      run.parameter("UNROLL", items_in_whole_waves(n, 4 * group * device.compute_units, 3, most));
  require_at_most("UNROLL", unroll, 32);
  run.require_local(local_bytes(unroll));
  require_private_memory("GROUP and UNROLL", 8 * group * unroll * sizeof(uint32_t));
  return 4 * group * unroll;
}

Launch single_pass(Run& run, const Buffer<uint32_t>& sums, const Buffer<uint32_t>& words) {
  const auto n = run.axis<uint32_t>("n");
  const bool cpu = run.device().is_cpu();
  const size_t group = run.group_size();
  const size_t tiles = divide_up(n, declare_tile(run, n, group));
  // Tiles that all start together find few prefixes, and look back far. Later ones would only crowd the
  // cache.
  const size_t reach = tiles <= run.device().compute_units ? 128 : 32;
  const size_t window = run.parameter("WINDOW", cpu ? 1 : std::min(group, reach));
  Run::require(window <= group, "WINDOW must be at most GROUP");
  if (cpu) {
    run.alternatives({"UNROLL"}, {{16}});
  } else {
    run.alternatives({"GROUP", "UNROLL", "WINDOW"}, {{256, 13, 32}, {512, 9, 128}});
  }
  const auto state = declare_look_back(run, tiles, 2);
  return [=, &kernel = run.kernel("irregular/scan.cl", "scan")](Queue& q) {
    q.launch(kernel, {tiles * group, group}, sums, words, state, n);
  };
}

void scan(Run& run) {
  const auto n = run.axis<size_t>("n");
  const auto words = run.random<uint32_t>("words", n);
  const auto sums = run.output<uint32_t>("sums", n);
  const Launch launch = run.uses_kernels() ? single_pass(run, sums, words) : Launch{};
  run.defeat_caches();
  run.bounded_by(Peak::memory);
  run.measure(Work{2 * sizeof(uint32_t) * n}, launch);
  run.expect(sums, exact,
             Reference<uint32_t>{.oracle = [&](uint32_t* want) { ref_scan(want, words.host(), n); },
                                 .tuned = [&](uint32_t* out) { ref_scan_tuned(out, words.host(), n); },
                                 .shared = true});
}

const Registration registration{{.id = "irregular.scan",
                                 .summary = "The exclusive prefix sum of n 32-bit integers",
                                 .unit = units::gigabytes,
                                 .axes = {Axis::count("n", 1 << 27, {1, 1LL << 31})},
                                 .variants = {Variant::library("cub", "cuda")},
                                 .smoke = {"n=9001"},
                                 .quick = {"n=8388608"},
                                 .full = {"n=8192..33554432*4"},
                                 .body = scan}};

}  // namespace
}  // namespace clgauge
