#include "bench/ai/split_kv.hpp"

#include <bit>

#include "bench/parameters.hpp"
#include "bench/register_file.hpp"
#include "cpu_ref/ai/ai.h"

namespace clgauge {
namespace {

constexpr size_t split_kv_team = ref_head_size / 8;

}  // namespace

size_t split_kv_group(const DeviceInfo& device) {
  return device.is_cpu() || device.local_memory_bytes < 16 << 10 ? split_kv_team : 128;
}

SplitKv SplitKv::declare(Run& run, size_t group, size_t kv_heads, uint32_t tokens, uint32_t further_splits) {
  const DeviceInfo& device = run.device();
  constexpr size_t lanes_bytes = ref_gqa_group_size * sizeof(float);
  const size_t unroll = run.parameter("UNROLL", has_large_register_file(device) ? 4 : 1);
  Run::require(group % split_kv_team == 0, "GROUP must be a multiple of 16");
  require_at_most("UNROLL", unroll, split_kv_team);
  require_private_memory("GROUP and UNROLL", group * (64 + 16 * unroll) * lanes_bytes);
  const size_t tile = group / split_kv_team * unroll;
  run.require_local((std::max(tile * (split_kv_team + 1), 5 * group) + tile) * lanes_bytes);

  // As many splits of the KV cache as give each compute unit GROUPS groups, but no more than are quickly
  // merged. A team adds its tokens in one chain, and beyond this length a right device could miss the
  // tolerance.
  constexpr size_t longest_chain = 1024;
  const size_t splits_to_fill =
      std::clamp<size_t>(device.compute_units * run.parameter("GROUPS", 8) / kv_heads, 1, 256);
  const size_t tiles = std::min(divide_up(divide_up(tokens, tile), splits_to_fill), longest_chain / unroll);
  const size_t splits = divide_up(tokens, tiles * tile) + further_splits;
  // A merger then loads all its partials at once, unless there are very many.
  const size_t mergers = std::min<size_t>(std::bit_ceil(divide_up(splits, unroll)), split_kv_team);
  return {.split_tokens = static_cast<uint32_t>(tiles * tile),
          .splits = static_cast<uint32_t>(splits),
          .partials = run.scratch<float>("parts", {kv_heads * splits, ref_head_size + 2, ref_gqa_group_size}),
          .attend_grid = {{splits * group, kv_heads}, {group, 1}},
          .merge_grid = {{ref_head_size * mergers, kv_heads}, {group, 1}},
          .defines = with_narrow_sub_groups({{"MERGERS", std::to_string(mergers)}}, device)};
}

}  // namespace clgauge
