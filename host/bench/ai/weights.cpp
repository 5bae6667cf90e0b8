#include "bench/ai/weights.hpp"

#include <numeric>

#include "bench/ai/halves.hpp"
#include "bench/parameters.hpp"
#include "bench/register_file.hpp"

namespace clgauge {

unsigned weight_bits(const Run& run) {
  const auto weights = run.axis<std::string>("weights");
  return weights == "fp16" ? 16 : weights == "q8" ? 8 : 4;
}

Weights Weights::random(Run& run, const std::string& prefix, uint32_t rows, uint32_t columns, Uniform range) {
  const unsigned bits = weight_bits(run);
  const std::string name = prefix + "weights";
  const auto levels = bits == 16 ? Buffer<uint8_t>{run.random<Fp16>(name, {rows, columns}, range).array()}
                                 : run.random<uint8_t>(name, {rows, columns * bits / 8});
  const Shape scales = bits == 16 ? Shape{1} : Shape{rows, columns / ref_block_weights};
  return {levels, run.random<Fp16>(prefix + "scales", scales, range), rows, columns, bits};
}

Weights Weights::repeated(Run& run, const std::string& prefix) const {
  return {run.repeat(prefix + "weights", levels), run.repeat(prefix + "scales", scales), rows, columns, bits};
}

RefWeights Weights::for_reference() const { return {levels.host(), bits_of(scales), rows, columns, bits}; }

// The fewer bits a weight has, the more it costs beside them to load and to scale the activations.
size_t usual_gemv_rows(const Run& run) {
  const unsigned bits = weight_bits(run);
  if (run.device().is_cpu()) return 4;
  return bits == 16 ? 1 : (has_large_register_file(run.device()) ? 32 : 16) / bits;
}

GemvPlan::GemvPlan(Run& run, size_t group, size_t usual_rows)
    : group(group),
      rows(run.parameter("ROWS", usual_rows)),
      defines(with_narrow_sub_groups({{"BITS", std::to_string(weight_bits(run))}}, run.device())) {
  // Many CPUs take a hundred cycles for a denormal.
  const size_t dequant = run.parameter("DEQUANT", run.device().denormals && !run.device().is_cpu() ? 2 : 1);
  require_at_most("DEQUANT", dequant, 2);
  Run::require(dequant == 1 || run.device().denormals, "DEQUANT=2 needs a device that keeps denormals");
  require_at_most("ROWS", rows, 32);
  require_private_memory("GROUP and ROWS", group * (256 + 32 * rows));
  run.require_local((rows + 1) * (group + 8) * sizeof(float));
}

Defines GemvPlan::defines_for(const Weights& weights) const {
  Defines all = defines;
  all["VECTORS"] = std::to_string(weights.vectors());
  // A group that ends soon should rather leave registers for other groups than keep more loads in flight.
  all["BATCH"] = std::to_string(std::gcd<size_t>(rows, rows > 4 && weights.vectors() <= group ? 2 : 4));
  all["RAGGED"] = weights.rows % rows != 0 ? "1" : "0";
  return all;
}

}  // namespace clgauge
