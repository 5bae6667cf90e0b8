// Peak arithmetic: one kernel serves every type and operation.

#include "cpu_ref/arithmetic/chains.h"

#include <algorithm>

#include "bench/parameters.hpp"
#include "core/run.hpp"

namespace clgauge {
namespace {

/// In one iteration, which is unrolled. With more, the longest chain of products would overflow.
constexpr size_t most_steps = 4096;

struct Operation {
  std::string_view step;  ///< Its macro in the kernel.
  size_t counted;         ///< Operations in one step of one chain.
  size_t instructions;    ///< About as many as a device needs for them.
  Uniform constants;      ///< Where the chains neither settle nor leave the normal range.
  Uniform starts = {.odd = true};
  bool in_half = false;  ///< The arithmetic is in half precision, and the arrays hold floats.
};

// In the longest launch every step still changes a float, and none overflows.
constexpr uint32_t most_iterations = 8192;
constexpr Operation float_add{.step = "FLOAT_ADD", .counted = 1, .instructions = 1, .constants = {0.5, 1}};
constexpr Operation float_mul{.step = "FLOAT_MUL",
                              .counted = 1,
                              .instructions = 1,
                              .constants = {1 + 0x1p-20, 1 + 0x1p-19},
                              .starts = {1, 2}};
constexpr Operation float_fma{
    .step = "FLOAT_FMA", .counted = 2, .instructions = 1, .constants = {-1.95, -1.6}};
constexpr Operation half_fma{.step = "FLOAT_FMA",
                             .counted = 2,
                             .instructions = 1,
                             .constants = {.low = -1.95, .high = -1.6, .step = 0x1p-10},
                             .starts = {.low = -1, .high = 1, .step = 0x1p-10},
                             .in_half = true};
// So large that a value which passes through 0 is never subnormal.
constexpr Operation float_rotation{.step = "FLOAT_FMA_ROTATION",
                                   .counted = 2,
                                   .instructions = 1,
                                   .constants = {0.5, 1},
                                   .starts = {512, 1024}};
constexpr Operation half_rotation{.step = "FLOAT_FMA_ROTATION",
                                  .counted = 2,
                                  .instructions = 1,
                                  .constants = {.low = 0.5, .high = 1, .step = 0x1p-10},
                                  .starts = {.low = 512, .high = 1024, .step = 0.5},
                                  .in_half = true};
constexpr Operation int_add{.step = "INT_ADD", .counted = 1, .instructions = 1, .constants = {}};
constexpr Operation int_mul{.step = "INT_MUL", .counted = 1, .instructions = 1, .constants = {}};
constexpr Operation int_mad{.step = "INT_MAD", .counted = 2, .instructions = 1, .constants = {.odd = true}};
constexpr Operation long_mad{.step = "INT_MAD", .counted = 2, .instructions = 8, .constants = {.odd = true}};
constexpr Operation int_bitwise{.step = "INT_BITWISE", .counted = 6, .instructions = 6, .constants = {}};

/// With `paths`, neighbouring work-items take that many different branches.
template <class T>
void chains(Run& run, const Operation& operation, const RefChainKind& reference, size_t width,
            uint32_t paths = 0) {
  const DeviceInfo& device = run.device();
  if (operation.step.starts_with(float_fma.step) && sizeof(T) == 4 && !operation.in_half && !device.fma) {
    run.note("emulated: the device has no fused multiply-add, so fma() is a library routine");
  }
  const size_t group = run.group_size(device.is_cpu() ? 16 : 256);
  // A CPU needs about twelve registers of chains in flight; a GPU has other work-items to turn to.
  const size_t registers = divide_up(width * (operation.in_half ? 2 : sizeof(T)), device.vector_bytes);
  const size_t pairs = run.parameter("PAIRS", std::max<size_t>(1, (device.is_cpu() ? 6 : 4) / registers));
  const size_t unrolled = (device.is_cpu() ? 48 : 512) / (pairs * registers * operation.instructions);
  const size_t steps = run.parameter("STEPS", std::max<size_t>(1, unrolled));
  // Some CPU runtimes spread work-items over their vectors, unless a group is too small for that.
  if (device.is_cpu()) run.alternatives({"GROUP", "PAIRS"}, {{16, 1}, {8, 2}, {2, pairs}});
  // With AVX-512 there are registers for more chains.
  if (device.is_cpu() && std::is_integral_v<T> && device.vector_bytes >= 64)
    run.alternatives({"GROUP", "PAIRS"}, {{32, 2}, {32, 4}, {4, 2 * pairs}});
  require_at_most("PAIRS", pairs, 64);
  require_at_most("PAIRS x STEPS", pairs * steps, most_steps);
  require_private_memory("GROUP and PAIRS", group * 2 * pairs * width * sizeof(T));
  const size_t items = run.times_reference() ? ref_chain_seeds * divide_up(device.compute_units, 8)
                                             : device.compute_units * group * (device.is_cpu() ? 128 : 32);

  const size_t lanes = operation.in_half && width > 1 ? 2 : 1;
  const auto starts = run.random<T>("starts", {2 * pairs * width, ref_chain_seeds}, operation.starts);
  const auto constants = run.random<T>("constants", {lanes, ref_chain_seeds}, operation.constants);
  const auto sums = run.output<T>("sums", items);
  const auto& kernel = run.kernel("arithmetic/chains.cl", "chains",
                                  {{"TYPE", operation.in_half ? "half" : kernel_type(scalar_of<T>)},
                                   {"STORED", kernel_type(scalar_of<T>)},
                                   {"STEP", std::string(operation.step)},
                                   {"WIDTH", std::to_string(width)},
                                   {"SEEDS", std::to_string(ref_chain_seeds)},
                                   {"BRANCH", paths > 0 ? "1" : "0"}});

  if constexpr (std::is_floating_point_v<T>) {
    run.bounded_by(operation.in_half ? Peak::fp16
                   : sizeof(T) == 4  ? Peak::fp32
                                     : Peak::fp64,
                   static_cast<double>(operation.counted));
  } else if (sizeof(T) == 4 && paths == 0 &&
             (operation.step == int_mul.step || operation.step == int_mad.step)) {
    run.bounded_by(Peak::int32, static_cast<double>(operation.counted));
  }
  const auto& iterations = run.iterations(most_iterations);
  run.measure(Work{items * 2 * pairs * width * steps * operation.counted}, [&](Queue& q) {
    q.launch(kernel, {items, group}, sums, starts, constants, iterations, paths);
  });
  const auto problem = [&] {
    return RefChains{starts.host(),
                     constants.host(),
                     pairs * width,
                     lanes,
                     steps * iterations.count,
                     sizeof(T) == 4 && !operation.in_half && device.rounds_toward_zero};
  };
  // A half that ends below the normal range may have been flushed to zero.
  constexpr double smallest_half = 0x1p-14;
  run.expect(sums, operation.in_half ? absolute(2 * smallest_half) : exact,
             Reference<T>{.oracle = [&](T* want) { reference.oracle(want, problem()); },
                          .tuned = [&](T* out) { reference.tuned(out, items, problem()); },
                          .period = ref_chain_seeds});
}

template <class T, const Operation& operation, const RefChainKind& reference>
void one_form(Run& run) {
  chains<T>(run, operation, reference, run.axis<size_t>("width"));
}

template <void (*first)(Run&), void (*second)(Run&)>
void faster_form(Run& run) {
  const size_t form = run.parameter("FORM", 1);
  Run::require(form <= 2, "FORM must be 1 or 2");
  run.alternatives({"FORM"}, {{2}});
  (form == 1 ? first : second)(run);
}

/// A CPU reaches its peak only with vectors as wide as its registers.
Case at_native_width(Case bench_case, const DeviceInfo& device) {
  const auto lanes = static_cast<int64_t>(device.vector_bytes / (bench_case.category() == "fp64" ? 8 : 4));
  if (lanes > 4) bench_case.params["width"] = lanes;
  return bench_case;
}

Registration peak(const std::string& id, const std::string& what, void (*body)(Run&),
                  const std::vector<Feature>& needs = {}) {
  return Registration{{.id = id,
                       .summary = "Peak rate of " + what,
                       .unit = id.starts_with("int") ? units::gigaops : units::gigaflops,
                       .axes = {Axis::choice("width", {4, 1, 2, 8, 16})},
                       .variants = {{.name = "portable", .needs = needs}},
                       .has_reference = needs != std::vector{Feature::fp16},
                       .native_case = id == "fp32.fma" || id == "fp64.fma" ? at_native_width : nullptr,
                       .full = {"width=1,2,8,16"},
                       .body = body}};
}

[[maybe_unused]] const std::array peaks{
    peak("fp16.fma", "half-precision fused multiply-adds, each counted as two",
         faster_form<one_form<float, half_fma, ref_fp16_fma>,
                     one_form<float, half_rotation, ref_fp16_rotation>>,
         {Feature::fp16}),
    peak("fp32.add", "single-precision additions", one_form<float, float_add, ref_fp32_add>),
    peak("fp32.mul", "single-precision multiplications", one_form<float, float_mul, ref_fp32_mul>),
    peak("fp32.fma", "single-precision fused multiply-adds, each counted as two",
         faster_form<one_form<float, float_fma, ref_fp32_fma>,
                     one_form<float, float_rotation, ref_fp32_rotation>>),
    peak("fp64.add", "double-precision additions", one_form<double, float_add, ref_fp64_add>),
    peak("fp64.mul", "double-precision multiplications", one_form<double, float_mul, ref_fp64_mul>),
    peak("fp64.fma", "double-precision fused multiply-adds, each counted as two",
         faster_form<one_form<double, float_fma, ref_fp64_fma>,
                     one_form<double, float_rotation, ref_fp64_rotation>>),
    peak("int32.add", "32-bit additions", one_form<uint32_t, int_add, ref_int32_add>),
    peak("int32.mul", "32-bit multiplications", one_form<uint32_t, int_mul, ref_int32_mul>),
    peak("int32.mad", "32-bit multiply-adds, each counted as two",
         one_form<uint32_t, int_mad, ref_int32_mad>),
    peak("int32.bitwise", "32-bit shifts and exclusive-ors",
         one_form<uint32_t, int_bitwise, ref_int32_bitwise>),
    peak("int64.mad", "64-bit multiply-adds, each counted as two",
         one_form<uint64_t, long_mad, ref_int64_mad>, {Feature::int64})};

const Registration branch{{.id = "int32.branch",
                           .summary = "The work of int32.mad, with neighbouring items on different branches",
                           .unit = units::gigaops,
                           .axes = {Axis::count("paths", 2, {1, 64})},
                           .has_reference = false,
                           .smoke = {"paths=3"},
                           .standard = {"paths=2,32"},
                           .full = {"paths=1..64*2"},
                           .body = [](Run& run) {
                             chains<uint32_t>(run, int_mad, ref_int32_mad, 4, run.axis<uint32_t>("paths"));
                           }}};

}  // namespace
}  // namespace clgauge
