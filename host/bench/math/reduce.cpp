#include "cpu_ref/math/reduce.h"

#include <bit>
#include <cmath>

#include "bench/parameters.hpp"
#include "core/run.hpp"

namespace clgauge {
namespace {

/// No value is near 0, so the loss of any one shows in the sum.
template <class T>
void fill_away_from_zero(T* values, size_t n, Random random) {
#pragma omp parallel for schedule(static)
  for (size_t i = 0; i < n; ++i) {
    const double value = random.fraction(i) - 0.5;
    values[i] = static_cast<T>(value + std::copysign(0.5, value));
  }
}

template <class T>
void reduce(Run& run, auto oracle, auto tuned) {
  const auto n = run.axis<uint64_t>("n");
  const auto values = run.input<T>(
      "values", n, [n, random = run.randomness("values")](T* to) { fill_away_from_zero(to, n, random); });
  const auto sum = run.output<T>("sum", 1);

  const bool cpu = run.device().is_cpu();
  const size_t group = run.group_size(!cpu ? 1024 : n > 1 << 29 ? 64 : 8);
  const size_t width = declare_vector_width(run, (cpu ? 64 : 16) / sizeof(T));
  // A GPU's work-group reads this much in the time of a second launch. More goes to all compute units.
  const bool takes_one_launch = !cpu && n * sizeof(T) <= group * 512;
  const size_t units = takes_one_launch ? 1 : run.device().compute_units;
  const size_t unroll = run.parameter(
      "UNROLL", cpu ? 32 : std::min<size_t>(std::bit_ceil(divide_up(n, units * group * width)), 8));
  const size_t block = group * unroll * width;
  const size_t blocks = divide_up(n, block);
  const size_t filling = units * run.parameter("GROUPS", takes_one_launch ? 1 : 16);
  if (run.device().is_cpu()) run.alternatives({"GROUP", "GROUPS"}, {{2, 32}, {32, 4}});
  // Rounding errors grow with the numbers that one lane adds up.
  constexpr size_t longest_chain = 512;
  const size_t groups = std::min(blocks, std::max(filling, blocks * unroll / longest_chain));
  // Beyond this, a right device could miss the tolerance. One work-group adds up a partial block, which
  // counts by its share of the array, and one adds up the groups' sums.
  constexpr size_t longest_tolerated = 4096;
  require_at_most("UNROLL", unroll, longest_tolerated);
  const size_t partial = n % block;
  Run::require(partial / group * partial / n <= longest_tolerated,
               "UNROLL x WIDTH is too large for this n: rounding errors would exceed the tolerance");
  Run::require(groups / group <= longest_tolerated,
               "GROUP is too small for this n and GROUPS: rounding errors would exceed the tolerance");
  const auto group_sums = run.scratch<T>("group_sums", groups);
  const auto& kernel = run.kernel("math/reduce.cl", "reduce", {{"SUM", kernel_type(scalar_of<T>)}});

  run.defeat_caches();
  run.bounded_by(Peak::memory);
  run.measure(Work{sizeof(T) * (n + 1)}, [&](Queue& q) {
    q.launch(kernel, {groups * group, group}, groups > 1 ? group_sums : sum, values, n);
    if (groups > 1) q.launch(kernel, {group, group}, sum, group_sums, uint64_t{groups});
  });
  // The sum is about sqrt(n) in size, and so is each level of partial sums.
  run.expect(sum, absolute(32 * epsilon<T> * std::sqrt(n)),
             Reference<T>{.oracle = [&](T* want) { *want = oracle(values.host(), n); },
                          .tuned = [&](T* out) { *out = tuned(values.host(), n); }});
  for (const T total : run.read(sum)) run.answer(total);
}

const Registration registration{
    {.id = "math.reduce",
     .summary = "The sum of n numbers",
     .unit = units::gigabytes,
     .axes = {Axis::choice("type", {"fp32", "fp64"}), Axis::count("n", 1 << 27, {1, 1LL << 38})},
     .variants = {Variant::library("cub", "cuda")},
     .smoke = {"n=35111 type=fp32,fp64"},
     .quick = {"n=33554432"},
     .standard = {"", "type=fp64 n=67108864"},
     .full = {"n=4096..268435456*4"},
     .body = [](Run& run) {
       if (run.is_fp64()) return reduce<double>(run, ref_sum_f64, ref_sum_tuned_f64);
       reduce<float>(run, ref_sum_f32, ref_sum_tuned_f32);
     }}};

}  // namespace
}  // namespace clgauge
