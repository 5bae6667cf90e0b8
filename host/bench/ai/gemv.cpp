#include <bit>

#include "base/containers.hpp"
#include "bench/ai/halves.hpp"
#include "bench/ai/weights.hpp"
#include "bench/matrix/operands.hpp"

namespace clgauge {
namespace {

void gemv(Run& run) {
  const unsigned bits = weight_bits(run);
  const auto rows = run.axis<uint32_t>("rows");
  const auto columns = run.axis<size_t>("columns");
  // Rows are padded to whole blocks, and x has zeros there.
  const size_t blocks = divide_up(columns, ref_block_weights);
  const auto stride = static_cast<uint32_t>(blocks * ref_block_weights);
  const bool is_scaled = bits < 16;
  const double largest_scale = 2.0 / (1 << bits);
  const Weights w = Weights::random(run, "", rows, stride,
                                    is_scaled ? Uniform{largest_scale / 2, largest_scale} : Uniform{});
  const auto x = padded_rows(run, "x", 1, columns, stride, {});
  const auto y = run.output<float>("y", rows);

  const bool is_cpu = run.device().is_cpu();
  const uint32_t largest_group = is_cpu ? 8 : w.vectors() > 256 ? 256 : 128;
  // With many waves of groups, one group's loads overlap with another's arithmetic, and one batch is enough.
  const size_t most_rows = rows > 128 * run.device().compute_units ? 4 : 8;
  const GemvPlan plan(run, run.group_size(std::min(std::bit_ceil(w.vectors()), largest_group)),
                      std::min(usual_gemv_rows(run), most_rows));
  run.alternatives({"GROUP", "ROWS"}, is_cpu
                                          ? Run::Rows{{4, 8}, {8, 16}}
                                          : Run::Rows{{128, 16 / bits}, {128, 32 / bits}, {256, 4}, {32, 4}});
  if (is_scaled && !is_cpu) run.alternatives({"DEQUANT"}, {{1}});
  if (is_scaled && is_cpu) run.alternatives({"GROUP", "ROWS", "DEQUANT"}, {{16, 32, 2}});
  const auto& kernel = run.kernel("ai/gemv.cl", "gemv", plan.defines_for(w));

  run.defeat_caches();
  run.bounded_by(Peak::memory);
  const size_t row_work = divide_up(columns * bits, 8) + (is_scaled ? 2 * blocks : 0) + sizeof(float);
  run.measure(Work{rows * row_work + 2 * columns},
              [&](Queue& q) { q.launch(kernel, plan.grid(w), y, w.levels, w.scales, x, rows); });
  const auto oracle = [&](float* want) {
    const auto activations = mapped(std::span{x.host(), stride}, [](Fp16 half) { return double{half}; });
    std::vector<double> products(rows);
    ref_gemv(products.data(), w.for_reference(), activations.data());
    std::ranges::copy(products, want);
  };
  run.expect(y, sum_tolerance<float>(columns), Reference<float>{.oracle = oracle, .shared = true});
}

const Registration registration{
    {.id = "ai.gemv",
     .summary = "A language model's matrix, in fp16 or quantised, times one vector",
     .unit = units::gigabytes,
     .axes = {Axis::choice("weights", {"fp16", "q8", "q4"}), Axis::count("rows", 28672, {1, 1 << 18}),
              Axis::count("columns", 8192, {1, 65536})},
     .variants = {Variant::library("cublas", "cuda")},
     .has_reference = false,
     .exists =
         [](const Case& bench_case) {
           return bench_case.variant != "cublas" || bench_case.has("weights", "fp16");
         },
     .smoke = {"rows=13 columns=299 weights=fp16,q8,q4"},
     .quick = {"rows=512 columns=2048 weights=fp16,q4"},
     .standard = {"weights=fp16,q8,q4"},
     .full = {"rows=14336 columns=4096 weights=fp16,q8,q4"},
     .body = gemv}};

}  // namespace
}  // namespace clgauge
