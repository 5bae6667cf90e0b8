#include "bench/matrix/gemm_plan.hpp"

#include <fmt/format.h>

#include <numeric>

#include "bench/matrix/gemm_planner.hpp"
#include "bench/parameters.hpp"

namespace clgauge {
namespace {

/// Of Hopper's local memory, the stages of cl/matrix/gemm_tma.h take at most so much.
constexpr size_t most_tma_bytes = 206 << 10;

void list_alternatives(Run& run, const GemmPlanner& planner, const std::vector<MatrixTiling>& ranked) {
  const Instruction& instruction = *planner.instruction;
  if (run.device().is_cpu()) return list_alternatives(run, instruction, planner.needs(128, 128));
  const std::vector<std::string> names{"TILE_M", "TILE_N", "PART_M", "PART_N"};
  const auto list = [&](const MatrixTiling& its) {
    run.alternatives(names, {{its.tile_m, its.tile_n, its.part_m, its.part_n}});
  };
  std::ranges::for_each(ranked, list);
  run.alternatives({"SPLIT"}, {{1}});
  if (instruction.by_warpgroup()) return;
  // The card may do better with more sub-groups that hold fewer accumulators, or with the other depth.
  const MatrixTiling& best = ranked.front();
  TilingNeeds lighter = planner.needs(best.tile_m, best.tile_n);
  lighter.accumulators /= 2;
  list(fitted_tiling(run.device(), instruction, lighter));
  for (const size_t row_bytes : planner.row_sizes()) {
    if (planner.copies_async || planner.can_stage(best, row_bytes))
      run.alternatives({"TILE_K"}, {{row_bytes / planner.element_bytes()}});
  }
  // The registers of a second set of fragments may be better spent on a deeper k-tile.
  if (!planner.copies_async && !instruction.is_plain() && instruction.doubles_fragments &&
      best.tile_n > 128) {
    run.alternatives({"TILE_M", "TILE_N", "PART_M", "PART_N", "TILE_K"},
                     {{128, 128, 64, 64, wide_row_bytes / planner.element_bytes()}});
  }
}

MatrixTiling declare_tile(Run& run, const GemmPlanner& planner, const MatrixTiling& best) {
  const Instruction& instruction = *planner.instruction;
  const size_t tile_m = run.parameter("TILE_M", best.tile_m);
  const size_t tile_n = run.parameter("TILE_N", best.tile_n);
  const MatrixTiling usual =
      tile_m == best.tile_m && tile_n == best.tile_n
          ? best
          : with_warp_tile(instruction, tile_m, tile_n, planner.needs(tile_m, tile_n).accumulators);
  const MatrixTiling tiling{tile_m, tile_n, run.parameter("PART_M", usual.part_m),
                            run.parameter("PART_N", usual.part_n)};
  if (instruction.by_warpgroup()) {
    Run::require((tile_m == 64 || tile_m == 128) && planner.takes_width(tile_n) && tiling == usual,
                 "with wgmma, TILE_M must be 64 or 128, TILE_N 32, 64, 128, 192 or 256 (in fp64 128), and "
                 "the warp tile 64 x TILE_N; with wgmma=no, mma.sync takes others");
    require_group_size(run, "wgmma's work-group", tiling.group(instruction) + warpgroup_items);
  } else {
    require_valid(run, instruction, tiling);
  }
  return tiling;
}

Stages declare_stages(Run& run, const GemmPlanner& planner, const MatrixTiling& tiling) {
  const bool by_tma = planner.instruction->by_warpgroup();
  size_t row_bytes = planner.usual_row_bytes(tiling);
  if (!by_tma) {
    const size_t element_bytes = planner.element_bytes();
    const auto [shorter, longer] = planner.row_sizes();
    row_bytes = run.parameter("TILE_K", row_bytes / element_bytes) * element_bytes;
    Run::require(row_bytes == shorter || row_bytes == longer,
                 fmt::format("TILE_K must be a power of two from {} to {}", shorter / element_bytes,
                             longer / element_bytes));
  }
  Stages stages = planner.usual_stages(tiling, row_bytes);
  if (by_tma || planner.instruction->has_async_copy) stages.count = run.parameter("STAGES", stages.count);
  Run::require(stages.count >= 2 && stages.count <= (by_tma || planner.copies_async ? most_stages : 2),
               fmt::format("STAGES must be from 2 to {}, and 2 with COPY=1", most_stages));
  return stages;
}

}  // namespace

GemmPlan declare_gemm_plan(Run& run, Instruction& instruction, const OperandType& type, GemmShape shape) {
  const bool takes_outer_products = instruction.is_plain() && type.id != ref_int8;
  const GemmPlanner planner{.device = &run.device(),
                            .instruction = &instruction,
                            .type = &type,
                            .shape = shape,
                            .widening = takes_outer_products ? type.accumulator.bytes / type.stored.bytes : 1,
                            .copies_async = declare_async_copy(run, instruction)};
  const std::vector<MatrixTiling> ranked = planner.best_tilings();
  list_alternatives(run, planner, ranked);
  const MatrixTiling tiling = declare_tile(run, planner, ranked.front());
  const Stages stages = declare_stages(run, planner, tiling);
  const size_t split = run.parameter("SPLIT", planner.best_split(tiling, stages));
  require_at_most("SPLIT", split, planner.most_splits(tiling, stages.row_bytes));

  const size_t local_bytes = stages.count * planner.stage_bytes(tiling, stages.row_bytes);
  Defines& defines = instruction.defines;
  if (!instruction.is_plain()) defines["N_ALIGNMENT"] = std::to_string(std::gcd<size_t>(shape.n, 4));
  if (instruction.by_warpgroup()) {
    require_at_most("the bytes of STAGES k-tiles", local_bytes, most_tma_bytes);
    defines["ROWS_OF_A"] = std::to_string(planner.rows_of_a(tiling));
    return {tiling, split};
  }
  take_local_memory(run, instruction, local_bytes);
  defines["K_VECTORS"] = std::to_string(stages.row_bytes / 16);
  defines["STAGES"] = std::to_string(stages.count);
  if (instruction.doubles_fragments && (planner.copies_async || planner.can_stage(tiling, stages.row_bytes)))
    defines.emplace("DOUBLE_FRAGMENTS", "1");
  if (takes_outer_products) defines["WIDENING"] = std::to_string(planner.widening);
  // PoCL takes several times as long for outer products in a loop.
  if (takes_outer_products && run.device().is_cpu()) defines.emplace("UNROLLS_STEPS", "1");
  return {tiling, split};
}

}  // namespace clgauge
