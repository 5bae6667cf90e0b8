// Peak arithmetic: one kernel serves every type and operation.

#include "cpu_ref/arithmetic/chains.h"

#include <algorithm>

#include "core/run.hpp"

namespace clgauge {
namespace {

struct Operation {
  const char* step;   ///< Its macro in the kernel.
  size_t counted;     ///< Operations in one step of one chain.
  Uniform constants;  ///< Where the chains neither settle nor leave the normal range.
};

constexpr Operation float_fma{"FLOAT_FMA", 2, {-1.95, -1.6}};

template <class T>
void chains(Run& run, const Operation& operation, const RefChainKind& reference) {
  const DeviceInfo& device = run.device();
  const auto width = run.axis<size_t>("width");
  const size_t group = run.group_size(device.is_cpu() ? 16 : 256);
  // A CPU needs about twelve registers of chains in flight; a GPU has other work-items to turn to.
  const size_t registers = divide_up(width * sizeof(T), device.vector_bytes);
  const size_t pairs = run.parameter("PAIRS", std::max<size_t>(1, (device.is_cpu() ? 6 : 4) / registers));
  const size_t steps =
      run.parameter("STEPS", std::max<size_t>(1, (device.is_cpu() ? 48 : 512) / (pairs * registers)));
  const size_t items = run.times_reference() ? ref_chain_seeds * divide_up(device.compute_units, 8)
                                             : device.compute_units * group * (device.is_cpu() ? 128 : 32);

  const auto starts = run.random<T>("starts", {2 * pairs * width, ref_chain_seeds});
  const auto constants = run.random<T>("constants", ref_chain_seeds, operation.constants);
  const auto sums = run.output<T>("sums", items);
  const std::string type = kernel_type(scalar_of<T>);
  const auto& kernel = run.kernel("arithmetic/chains.cl", "chains",
                                  {{"TYPE", type},
                                   {"STORED", type},
                                   {"STEP", operation.step},
                                   {"WIDTH", std::to_string(width)},
                                   {"SEEDS", std::to_string(ref_chain_seeds)}});
  if (&operation == &float_fma && std::is_same_v<T, float> && !device.fma) {
    run.note("emulated: the device has no fused multiply-add, so fma() is a library routine");
  }

  const auto& iterations = run.iterations(8192);
  run.measure(Work{items * 2 * pairs * width * steps * operation.counted},
              [&](Queue& q) { q.launch(kernel, {items, group}, sums, starts, constants, iterations); });
  const auto problem = [&] {
    return RefChains{starts.host(), constants.host(), pairs * width, steps * iterations.count};
  };
  run.expect(sums, exact,
             Reference<T>{.oracle = [&](T* want) { reference.oracle(want, problem()); },
                          .tuned = [&](T* out) { reference.tuned(out, items, problem()); },
                          .period = ref_chain_seeds});
}

Benchmark peak(std::string id, std::string summary, Unit unit, void (*body)(Run&)) {
  return {.id = std::move(id),
          .summary = std::move(summary),
          .unit = unit,
          .axes = {Axis::choice("width", {4, 1, 2, 8, 16})},
          .full = {"width=1,2,8,16"},
          .body = body};
}

const Registration fp32_fma{peak("fp32.fma", "Peak single-precision fused multiply-adds, each counted as two",
                                 units::gigaflops,
                                 [](Run& run) { chains<float>(run, float_fma, ref_fp32_fma); })};

}  // namespace
}  // namespace clgauge
