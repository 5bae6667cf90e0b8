#include "bench/ai/split_kv.hpp"

#include <bit>

#include "bench/parameters.hpp"
#include "bench/register_file.hpp"
#include "cpu_ref/ai/ai.h"

namespace clgauge {
namespace {

constexpr size_t team = ref_head_size / 8;
constexpr size_t partial_size = ref_head_size + 2;

}  // namespace

size_t declare_launches(Run& run, const KvCache& cache) {
  // For each compute unit. With more keys, many small groups gain more than their second launch costs.
  constexpr size_t few_keys = 200;
  const size_t keys = cache.heads * cache.tokens / run.device().compute_units;
  const bool may_pay = has_large_register_file(run.device()) && keys <= 3 * few_keys;
  if (may_pay) run.alternatives({"LAUNCHES"}, {{1}, {2}});
  const size_t launches = run.parameter("LAUNCHES", may_pay && keys <= few_keys ? 1 : 2);
  require_at_most("LAUNCHES", launches, 2);
  return launches;
}

size_t split_kv_group(const DeviceInfo& device, size_t launches) {
  const size_t group = device.is_cpu() || device.local_memory_bytes < 16 << 10 ? team : 128;
  return launches == 1 ? 2 * group : group;
}

SplitKv SplitKv::declare(Run& run, const KvCache& cache, size_t launches, size_t group,
                         const std::string& file, Defines defines) {
  const DeviceInfo& device = run.device();
  const bool hands_over = launches == 1;
  Run::require(group % team == 0, "GROUP must be a multiple of 16");
  // As many splits as give each compute unit GROUPS groups, but no more than are quickly merged: in one
  // launch, than a group has registers for.
  const size_t most_splits = hands_over ? std::clamp<size_t>(group / team, 2, 16) : 256;
  const size_t splits_to_fill =
      std::clamp<size_t>(device.compute_units * run.parameter("GROUPS", hands_over ? 1 : 4) / cache.heads,
                         1 + cache.further_splits, most_splits) -
      cache.further_splits;

  // A group that is alone on its compute unit has registers to take a slightly longer split in one tile.
  const size_t team_tokens = divide_up(cache.tokens, splits_to_fill * (group / team));
  const size_t usual_unroll = hands_over && team_tokens <= 6 ? std::max<size_t>(team_tokens, 4) : 4;
  const size_t unroll = run.parameter("UNROLL", has_large_register_file(device) ? usual_unroll : 1);
  constexpr size_t lanes_bytes = ref_gqa_group_size * sizeof(float);
  require_at_most("UNROLL", unroll, team);
  require_private_memory("GROUP and UNROLL", group * (64 + 16 * unroll) * lanes_bytes);
  const size_t tile = group / team * unroll;
  const size_t handed = hands_over ? 2 * most_splits + 1 : 0;
  run.require_local((std::max(tile * (team + 1), 5 * group) + tile + partial_size + handed) * lanes_bytes);

  // A team adds its tokens in one chain, and beyond this length a right device could miss the tolerance.
  constexpr size_t longest_chain = 1024;
  const size_t tiles = std::min(divide_up(team_tokens, unroll), longest_chain / unroll);
  const size_t splits = divide_up(cache.tokens, tiles * tile) + cache.further_splits;
  // A merger then loads all its partials at once, unless there are very many.
  const size_t mergers = std::min<size_t>(std::bit_ceil(divide_up(splits, unroll)), team);
  defines.insert({{"GROUP", std::to_string(group)}, {"MERGERS", std::to_string(mergers)}});
  if (hands_over) {
    Run::require(splits <= most_splits, "so many tokens need LAUNCHES=2");
    run.parameter("POLLS", 32);
    defines["SPLITS"] = std::to_string(splits);
  }
  defines = with_narrow_sub_groups(defines, device);
  const size_t head_words = splits * partial_size * ref_gqa_group_size;
  return {.split_tokens = static_cast<uint32_t>(tiles * tile),
          .splits = static_cast<uint32_t>(splits),
          .partials = hands_over ? run.state("parts", cache.heads * (32 + 2 * head_words))
                                 : run.scratch<uint32_t>("parts", {cache.heads, head_words}),
          .attend = &run.kernel(file, "attend", defines),
          .merge = hands_over || splits == 1 ? nullptr : &run.kernel(file, "merge", defines),
          .attend_grid = {{splits * group, cache.heads}, {group, 1}},
          .merge_grid = {{ref_head_size * mergers, cache.heads}, {group, 1}}};
}

}  // namespace clgauge
