#include <bit>

#include "bench/ai/halves.hpp"
#include "bench/matrix/operands.hpp"
#include "bench/parameters.hpp"
#include "bench/register_file.hpp"
#include "cpu_ref/ai/ai.h"

namespace clgauge {
namespace {

/// `T` holds one weight or more.
template <class T>
void multiply(Run& run, unsigned bits) {
  const auto rows = run.axis<uint32_t>("rows");
  const auto columns = run.axis<size_t>("columns");
  // Rows are padded to whole blocks, and x has zeros there.
  const size_t blocks = divide_up(columns, ref_block_weights);
  const size_t stride = blocks * ref_block_weights;
  const size_t row_bytes = stride * bits / 8;
  const bool is_scaled = bits < 16;
  const double largest_scale = 2.0 / (1 << bits);
  const auto weights = run.random<T>("weights", {rows, row_bytes / sizeof(T)});
  const auto scales = run.random<Fp16>("scales", is_scaled ? Shape{rows, blocks} : Shape{1},
                                       {largest_scale / 2, largest_scale});
  const auto x = padded_rows(run, "x", 1, columns, stride, {});
  const auto y = run.output<float>("y", rows);

  const auto vectors = static_cast<uint32_t>(row_bytes / 16);
  const DeviceInfo& device = run.device();
  const size_t group = run.group_size(std::min<size_t>(std::bit_ceil(vectors), device.is_cpu() ? 8 : 128));
  // The fewer bits a weight has, the more it costs beside them to convert x.
  const size_t per_group = run.parameter("ROWS", device.is_cpu() ? 4 : 16 / bits);
  run.alternatives({"GROUP", "ROWS"}, run.device().is_cpu()
                                          ? Run::Rows{{4, 8}, {8, 16}}
                                          : Run::Rows{{128, 16 / bits}, {64, 32 / bits}, {256, 2}, {32, 4}});
  require_at_most("ROWS", per_group, 32);
  require_private_memory("GROUP and ROWS", group * (256 + 32 * per_group));
  run.require_local(per_group * (group + 8) * sizeof(float));
  const auto& kernel =
      run.kernel("ai/gemv.cl", "gemv", with_narrow_sub_groups({{"BITS", std::to_string(bits)}}, device));

  run.defeat_caches();
  run.bounded_by(Peak::memory);
  const size_t row_work = divide_up(columns * bits, 8) + (is_scaled ? 2 * blocks : 0) + sizeof(float);
  run.measure(Work{rows * row_work + 2 * columns}, [&](Queue& q) {
    q.launch(kernel, {divide_up(rows, per_group) * group, group}, y, weights, scales, x, rows, vectors);
  });
  const auto oracle = [&](float* want) {
    ref_gemv(want, weights.host(), bits_of(scales), bits_of(x), rows, stride, bits);
  };
  run.expect(y, sum_tolerance<float>(columns), Reference<float>{.oracle = oracle, .shared = true});
}

void gemv(Run& run) {
  const auto weights = run.axis<std::string>("weights");
  if (weights == "fp16") return multiply<Fp16>(run, 16);
  multiply<uint8_t>(run, weights == "q8" ? 8 : 4);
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
