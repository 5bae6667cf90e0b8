#include "bench/matrix/tiling.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "bench/parameters.hpp"

namespace clgauge {

MatrixTiling with_warp_tile(const Instruction& instruction, size_t tile_m, size_t tile_n,
                            size_t accumulators) {
  if (instruction.by_warpgroup())
    return {.tile_m = tile_m, .tile_n = tile_n, .part_m = instruction.m, .part_n = tile_n};
  // A square warp tile reads least from local memory.
  MatrixTiling tiling{.tile_m = tile_m, .tile_n = tile_n, .part_m = instruction.m, .part_n = instruction.n};
  while (2 * tiling.part_m * tiling.part_n <= accumulators * instruction.lanes) {
    const bool can_heighten = tile_m % (2 * tiling.part_m) == 0;
    const bool can_widen = tile_n % (2 * tiling.part_n) == 0;
    if (!can_heighten && !can_widen) break;
    (can_widen && (tiling.part_n < tiling.part_m || !can_heighten) ? tiling.part_n : tiling.part_m) *= 2;
  }
  return tiling;
}

MatrixTiling fitted_tiling(const DeviceInfo& device, const Instruction& instruction,
                           const TilingNeeds& needs) {
  MatrixTiling tiling = with_warp_tile(instruction, needs.tile_m, needs.tile_n, needs.accumulators);
  if (instruction.by_warpgroup()) return tiling;
  const auto is_crowded = [&] {
    return tiling.group(instruction) > std::min<size_t>(device.max_group_size, 256);
  };
  while (is_crowded() || needs.local_bytes(tiling) > instruction.local_memory_bytes) {
    const bool narrows = !needs.fixed_n && tiling.tile_n >= tiling.tile_m;
    size_t& side = narrows ? tiling.tile_n : tiling.tile_m;
    size_t& part = narrows ? tiling.part_n : tiling.part_m;
    if (side == (narrows ? instruction.n : instruction.m)) break;
    side /= 2;
    part = std::min(part, side);
  }
  while (is_crowded() && tiling.part_n < tiling.tile_n) tiling.part_n *= 2;
  return tiling;
}

// A GPU may have registers for more accumulators or fewer, or want more work-groups on a compute unit. A CPU
// wants large blocks for few items.
void list_alternatives(Run& run, const Instruction& instruction, const TilingNeeds& needs) {
  const auto scaled = [&](size_t tile_divisor, double accumulators) {
    TilingNeeds other = needs;
    other.tile_m /= tile_divisor;
    other.tile_n /= needs.fixed_n ? 1 : tile_divisor;
    other.accumulators = static_cast<size_t>(static_cast<double>(needs.accumulators) * accumulators);
    return fitted_tiling(run.device(), instruction, other);
  };
  std::vector<MatrixTiling> tilings{scaled(1, 1), scaled(2, 1), scaled(1, 0.5), scaled(1, 2)};
  if (run.device().is_cpu()) {
    const size_t widest = std::min<size_t>(needs.tile_n, 64);
    tilings = {{.tile_m = 32, .tile_n = widest, .part_m = 16, .part_n = 32},
               {.tile_m = widest, .tile_n = widest, .part_m = 32, .part_n = widest},
               {.tile_m = 16, .tile_n = widest, .part_m = 16, .part_n = 16},
               {.tile_m = 256, .tile_n = needs.tile_n, .part_m = 32, .part_n = widest}};
  }
  std::vector<std::string> names{"TILE_M", "PART_M", "PART_N"};
  if (!needs.fixed_n) names.emplace_back("TILE_N");
  for (const auto& [tile_m, tile_n, part_m, part_n] : tilings)
    run.alternatives(names, {{tile_m, part_m, part_n, tile_n}});
}

void require_valid(const Run& run, const Instruction& instruction, const MatrixTiling& tiling,
                   size_t tiles_held) {
  const auto [tile_m, tile_n, part_m, part_n] = tiling;
  Run::require(part_m % instruction.m == 0 && part_n % instruction.n == 0,
               fmt::format("PART_M and PART_N must be multiples of {} and {}", instruction.m, instruction.n));
  Run::require(tile_m % part_m == 0 && tile_n % part_n == 0,
               fmt::format("PART_M and PART_N must divide the tile of {} x {}", tile_m, tile_n));
  require_group_size(run, fmt::format("TILE_M / PART_M x TILE_N / PART_N x {}", instruction.lanes),
                     tiling.group(instruction));
  // Beside each accumulator, an item may keep its address and its operands.
  require_private_memory("TILE_M and TILE_N", tile_m * tile_n * 24 * tiles_held);
  // The work on a warp tile is unrolled, and so are an item's loads of the tiles of A and B.
  require_at_most("PART_M x PART_N", part_m * part_n, 128 * instruction.lanes / tiles_held);
  require_at_most("TILE_M + TILE_N over the items of a work-group",
                  (tile_m + tile_n) / tiling.group(instruction), 16);
}

MatrixTiling declare_tiling(Run& run, const Instruction& instruction, const TilingNeeds& needs) {
  if (!instruction.by_warpgroup()) list_alternatives(run, instruction, needs);
  const MatrixTiling defaults =
      instruction.by_warpgroup()
          ? with_warp_tile(instruction, 2 * instruction.m, needs.fixed_n ? needs.tile_n : instruction.n, 0)
          : fitted_tiling(run.device(), instruction, needs);
  const MatrixTiling tiling{run.parameter("TILE_M", defaults.tile_m),
                            needs.fixed_n ? needs.tile_n : run.parameter("TILE_N", defaults.tile_n),
                            run.parameter("PART_M", defaults.part_m),
                            run.parameter("PART_N", defaults.part_n)};
  if (instruction.by_warpgroup()) {
    Run::require(tiling == defaults, "wgmma has only one tiling here; with wgmma=no, mma.sync takes others");
    require_group_size(run, "wgmma's work-group", tiling.group(instruction) + warpgroup_items);
  } else {
    require_valid(run, instruction, tiling, instruction.accumulators / needs.accumulators);
    run.require_local(needs.local_bytes(tiling));
  }
  return tiling;
}

bool declare_async_copy(Run& run, Instruction& instruction) {
  if (!instruction.has_async_copy) return false;
  const size_t copy = run.parameter("COPY", 2);
  Run::require(copy <= 2, "COPY must be 1, through registers, or 2, asynchronous");
  if (copy == 2) instruction.defines.emplace("ASYNC_COPY", "1");
  return copy == 2;
}

void take_local_memory(const Run& run, Instruction& instruction, size_t bytes) {
  if (bytes > instruction.local_memory_bytes)
    throw LocalMemoryTooLarge(bytes, instruction.local_memory_bytes);
  if (bytes > run.device().local_memory_bytes) instruction.defines[opt_in_macro] = std::to_string(bytes);
}

}  // namespace clgauge
