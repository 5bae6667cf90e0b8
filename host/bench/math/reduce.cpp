#include "cpu_ref/math/reduce.h"

#include <cmath>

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
  const size_t group = run.group_size(cpu ? 8 : 256);
  const size_t block =
      group * run.parameter("WIDTH", (cpu ? 64 : 16) / sizeof(T)) * run.parameter("UNROLL", 32);
  Run::require(block > 1, "a work-group must sum more than one element");
  std::vector<Buffer<T>> levels{values};
  while (run.uses_kernels() && levels.back().size() > block) {
    levels.push_back(
        run.scratch<T>("sums" + std::to_string(levels.size()), divide_up(levels.back().size(), block)));
  }
  levels.push_back(sum);
  const auto& kernel = run.kernel("math/reduce.cl", "reduce", {{"SUM", kernel_type(scalar_of<T>)}});

  run.defeat_caches();
  run.bounded_by(Peak::memory);
  run.measure(Work{sizeof(T) * (n + 1)}, [&](Queue& q) {
    for (size_t i = 1; i < levels.size(); ++i) {
      q.launch(kernel, {levels[i].size() * group, group}, levels[i], levels[i - 1],
               uint64_t{levels[i - 1].size()});
    }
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
