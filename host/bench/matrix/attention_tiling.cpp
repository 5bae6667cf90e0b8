#include "bench/matrix/attention_tiling.hpp"

#include "bench/parameters.hpp"

namespace clgauge {
namespace {

struct FlashTiling {
  size_t queries;
  size_t sub_group_queries;
  size_t keys;
};

/// The default is the first that the device takes. A sub-group with more queries reads less from local memory
/// for each, but needs registers for all dimensions of them.
std::vector<FlashTiling> flash_tilings(const Instruction& instruction, bool copies_async) {
  const FlashTiling large{.queries = 128, .sub_group_queries = 32, .keys = 64};
  const FlashTiling few_keys{.queries = 128, .sub_group_queries = 32, .keys = 32};
  const FlashTiling light{.queries = 128, .sub_group_queries = instruction.m, .keys = 64};
  const FlashTiling lightest{.queries = 128, .sub_group_queries = instruction.m, .keys = 32};
  const FlashTiling small{.queries = 64, .sub_group_queries = instruction.m, .keys = 64};
  const FlashTiling smallest{.queries = 32, .sub_group_queries = instruction.m, .keys = 32};
  if (copies_async) {
    const bool holds_two_large = instruction.local_memory_bytes >= 128 << 10;
    return {holds_two_large ? large : few_keys, holds_two_large ? few_keys : large, light, small};
  }
  if (instruction.lanes == 64) return {large, few_keys, small, smallest};
  if (instruction.doubles_fragments) return {light, lightest, small, smallest};
  return {lightest, light, small, smallest};
}

/// For cl/ai/prefill_intrinsic.cl.
MatrixTiling declare_flash_tiling(Run& run, Instruction& instruction, size_t head_size) {
  const auto local_bytes = [&](size_t queries, size_t keys) {
    return (queries + 2 * keys) * head_size * sizeof(Fp16);
  };
  const std::vector<FlashTiling> tilings = flash_tilings(instruction, declare_async_copy(run, instruction));
  for (const auto& [queries, sub_group_queries, keys] : tilings)
    run.alternatives({"TILE_M", "PART_M", "TILE_K"}, {{queries, sub_group_queries, keys}});
  // A narrow sub-group has registers for only half of a query's accumulators, so two compute the same scores.
  const size_t dimensions = instruction.lanes < 32 ? head_size / 2 : head_size;
  const FlashTiling& usual = *std::find_if(tilings.begin(), tilings.end() - 1, [&](const FlashTiling& its) {
    return local_bytes(its.queries, its.keys) <= instruction.local_memory_bytes &&
           MatrixTiling{its.queries, head_size, its.sub_group_queries, dimensions}.group(instruction) <=
               run.device().max_group_size;
  });

  const MatrixTiling tiling{run.parameter("TILE_M", usual.queries), head_size,
                            run.parameter("PART_M", usual.sub_group_queries),
                            run.parameter("PART_N", dimensions)};
  const size_t keys = run.parameter("TILE_K", usual.keys);
  Run::require(keys == 32 || keys == 64 || keys == 128, "TILE_K must be 32, 64 or 128");
  require_valid(run, instruction, tiling);
  require_at_most("PART_M x TILE_K", tiling.part_m * keys, 128 * instruction.lanes);
  take_local_memory(run, instruction, local_bytes(tiling.tile_m, keys));
  instruction.defines["K_VECTORS"] = std::to_string(keys * sizeof(Fp16) / 16);
  return tiling;
}

}  // namespace

MatrixTiling declare_attention_tiling(Run& run, Instruction& instruction, size_t head_size) {
  if (instruction.by_warpgroup()) return declare_tiling(run, instruction, {.tile_n = 128, .fixed_n = true});
  if (!instruction.is_plain()) return declare_flash_tiling(run, instruction, head_size);

  // For cl/ai/prefill_portable.cl.
  constexpr size_t keys = narrow_row_bytes / sizeof(Fp16);
  const size_t padded_row_bytes = narrow_row_bytes + instruction.row_padding_bytes;
  const size_t head_tiles = head_size / keys;
  const auto local_bytes = [&](const MatrixTiling& tiling) {
    return (head_tiles * (tiling.tile_m + keys) + tiling.tile_m) * padded_row_bytes +
           tiling.tile_m * (keys + 10) * sizeof(float);
  };
  instruction.defines.insert(
      {{"TILE_N", std::to_string(keys)}, {"K_VECTORS", std::to_string(narrow_row_bytes / 16)}});
  return declare_tiling(run, instruction,
                        {.tile_m = 64,
                         .tile_n = keys,
                         .accumulators = instruction.accumulators / head_tiles,
                         .local_bytes = local_bytes,
                         .fixed_n = true});
}

}  // namespace clgauge
