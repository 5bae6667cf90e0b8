#include "cpu_ref/irregular/scan.h"

#include "bench/irregular/prefix_sum.hpp"

namespace clgauge {
namespace {

void scan(Run& run) {
  const auto n = run.axis<size_t>("n");
  const auto words = run.random<uint32_t>("words", n);
  const auto sums = run.output<uint32_t>("sums", n);
  if (run.device().is_cpu()) run.alternatives({"UNROLL"}, {{16}});
  const PrefixSum prefix_sum(run, n, run.group_size());
  run.defeat_caches();
  run.bounded_by(Peak::memory);
  run.measure(Work{2 * sizeof(uint32_t) * n}, [&](Queue& q) { prefix_sum.enqueue(q, sums, words); });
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
                                 .usual_share = 0.6,
                                 .smoke = {"n=9001"},
                                 .quick = {"n=8388608"},
                                 .full = {"n=8192..33554432*4"},
                                 .body = scan}};

}  // namespace
}  // namespace clgauge
