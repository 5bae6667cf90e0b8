// memory.atomic and local.atomic.

#include "cpu_ref/memory/atomic.h"

#include "core/run.hpp"

namespace clgauge {
namespace {

constexpr size_t adds_per_iteration = 8;

template <bool in_local_memory>
void atomics(Run& run) {
  const size_t group = run.group_size();
  const size_t items = run.device().compute_units * group * 8;
  // The items that share one counter. The name of the input says it, as it is no part of the problem.
  const size_t all = in_local_memory ? group : items;
  const size_t sharing = run.axis<std::string>("access") == "spread" ? 1 : all;
  const auto slots = run.input<uint32_t>("slots_by_" + std::to_string(sharing), items, [=](uint32_t* slot) {
    for (size_t i = 0; i < items; ++i) slot[i] = i - i % sharing;
  });
  const auto values = run.random<uint32_t>("values", items);
  const auto counters = run.output<uint32_t>("counters", items);
  const auto& kernel = run.kernel("memory/atomic.cl", in_local_memory ? "add_local" : "add_global",
                                  {{"ADDS", std::to_string(adds_per_iteration)}});
  const auto& iterations = run.iterations(16384);
  if (!in_local_memory) run.vary_placement();
  run.measure(Work{items * adds_per_iteration}, [&](Queue& q) {
    if (!in_local_memory) q.clear(counters);
    q.launch(kernel, {items, group}, counters, slots, values, iterations);
  });
  const auto problem = [&] {
    return RefAtomics{slots.host(), values.host(), items, adds_per_iteration * iterations.count};
  };
  run.expect(counters, exact,
             Reference<uint32_t>{.oracle = [&](uint32_t* want) { ref_atomic_totals(want, problem()); },
                                 .tuned = [&](uint32_t* out) { ref_atomic_adds(out, problem()); }});
}

Benchmark contended_and_spread(Benchmark benchmark) {
  benchmark.unit = units::gigaops;
  benchmark.axes = {Axis::choice("access", {"contended", "spread"})};
  benchmark.smoke = benchmark.quick = benchmark.standard = {"access=contended,spread"};
  return benchmark;
}

const Registration global{contended_and_spread(
    {.id = "memory.atomic",
     .summary = "Atomic additions in global memory: all to one counter, or each item to its own",
     .body = atomics<false>})};
const Registration local{contended_and_spread(
    {.id = "local.atomic",
     .summary = "Atomic additions in local memory: a group to one counter, or each item to its own",
     .has_reference = false,
     .body = atomics<true>})};

}  // namespace
}  // namespace clgauge
