#include "bench/matrix/gemm_plan.hpp"

#include <fmt/format.h>

#include <numeric>

#include "base/containers.hpp"
#include "bench/parameters.hpp"

namespace clgauge {
namespace {

constexpr size_t wide_row_bytes = 2 * narrow_row_bytes;
/// The widths that cl/matrix/wgmma.h has.
constexpr std::array<size_t, 5> wgmma_widths{256, 192, 128, 64, 32};
/// Of Hopper's local memory, the stages of cl/matrix/gemm_tma.h take so much by default, and at most.
constexpr size_t usual_tma_bytes = 192 << 10;
constexpr size_t most_tma_bytes = 206 << 10;
constexpr size_t most_stages = 16;
constexpr size_t most_partials = 128;
constexpr size_t most_partial_bytes = 256 << 20;

double real(size_t count) { return static_cast<double>(count); }

/// The k-tiles in local memory.
struct Stages {
  size_t row_bytes;
  size_t count;
};

/// The defaults for one product on one device. They rest on a rough model, whose next best are the
/// alternatives that the first round measures.
struct Planner {
  const DeviceInfo* device;
  const Instruction* instruction;
  const OperandType* type;
  GemmShape shape;
  size_t widening;  ///< An element's size in local memory, over that in global memory.
  bool copies_async;

  /// ROWS_OF_A of gemm_tma.h.
  size_t rows_of_a(const MatrixTiling& tiling) const {
    if (!instruction->by_warpgroup()) return tiling.tile_m;
    const size_t least = tiling.tile_m - std::min(tiling.tile_m, tiling.tile_n);
    return std::clamp(divide_up(shape.m, 8) * 8, least, tiling.tile_m);
  }
  size_t stage_bytes(const MatrixTiling& tiling, size_t row_bytes) const {
    return (rows_of_a(tiling) + tiling.tile_n) * (row_bytes + instruction->row_padding_bytes);
  }
  /// Whether a k-tile fits the registers that it waits in.
  bool can_stage(const MatrixTiling& tiling, size_t row_bytes) const {
    constexpr size_t item_bytes = 128;
    return (tiling.tile_m + tiling.tile_n) * row_bytes / widening <= item_bytes * tiling.group(*instruction);
  }
  size_t element_bytes() const { return type->stored.bytes * widening; }
  size_t k_tiles(size_t row_bytes) const { return shape.row_bytes * widening / row_bytes; }
  size_t output_bytes() const { return shape.m * shape.n * type->accumulator.bytes; }
  size_t most_splits(const MatrixTiling& tiling, size_t row_bytes) const {
    constexpr size_t most_group_rows = 65535;
    const size_t most = std::min({k_tiles(row_bytes), most_partials, most_partial_bytes / output_bytes(),
                                  most_group_rows / divide_up(shape.m, tiling.tile_m)});
    return std::max<size_t>(most, 1);
  }

  /// A small tile has a small warp tile, so that the work-group still keeps a compute unit's four SIMD units
  /// busy. A large one that is copied through registers needs those of more work-items.
  TilingNeeds needs(size_t tile_m, size_t tile_n) const {
    const bool stages_much = !copies_async && !instruction->is_plain() && tile_m + tile_n >= 256;
    const size_t least_items = std::max<size_t>(4 * instruction->lanes, stages_much ? 256 : 128);
    return {
        .tile_m = tile_m,
        .tile_n = tile_n,
        .accumulators = std::min(instruction->gemm_accumulators, tile_m * tile_n / least_items),
        .local_bytes = [this](const MatrixTiling& its) { return 2 * stage_bytes(its, narrow_row_bytes); }};
  }

  std::vector<MatrixTiling> tilings() const {
    using Tiles = std::vector<std::pair<size_t, size_t>>;
    Tiles tiles{{128, 256}, {128, 128}, {64, 128}, {64, 64}, {32, 128}, {32, 64}, {16, 128}, {16, 64}};
    if (instruction->is_plain()) tiles.erase(tiles.begin());
    if (device->is_cpu()) tiles.resize(1);
    if (instruction->by_warpgroup()) {
      tiles.clear();
      for (const size_t tile_n : wgmma_widths) {
        if (takes_width(tile_n)) tiles.insert(tiles.end(), {{128, tile_n}, {64, tile_n}});
      }
    }
    const size_t least_m = tiles.back().first;
    std::erase_if(tiles, [&](const auto& tile) { return tile.first > least_m && tile.first >= 2 * shape.m; });
    std::vector<MatrixTiling> fitted;
    for (const auto& [tile_m, tile_n] : tiles)
      add_once(fitted, fitted_tiling(*device, *instruction, needs(tile_m, tile_n)));
    return fitted;
  }

  /// Of a warpgroup's tile.
  bool takes_width(size_t tile_n) const {
    return type->id == ref_fp64 ? tile_n == instruction->n : std::ranges::count(wgmma_widths, tile_n) > 0;
  }

  /// A compute unit should hold two work-groups, unless one takes all of its registers.
  size_t local_budget(const MatrixTiling& tiling) const {
    if (instruction->by_warpgroup()) return usual_tma_bytes;
    return instruction->local_memory_bytes / (copies_async && tiling.group(*instruction) > 128 ? 1 : 2);
  }

  /// The shorter and the longer rows of a tile in local memory that the kernel takes.
  std::array<size_t, 2> row_sizes() const {
    if (!instruction->is_plain()) return {narrow_row_bytes, wide_row_bytes};
    return {std::max(narrow_row_bytes / 2, 16 * widening), narrow_row_bytes};
  }

  /// Wide rows are whole cache lines, and halve the barriers.
  size_t usual_row_bytes(const MatrixTiling& tiling) const {
    if (instruction->by_warpgroup()) return wide_row_bytes;
    // Longer than this, the unrolled outer products of a k-tile would not fit an instruction cache.
    constexpr size_t most_products = 1024;
    const size_t products =
        tiling.part_m * tiling.part_n / instruction->lanes * narrow_row_bytes / type->accumulator.bytes;
    const bool is_too_long = instruction->doubles_fragments && products > most_products;
    if (instruction->is_plain()) return is_too_long ? row_sizes().front() : narrow_row_bytes;
    const size_t bytes = stage_bytes(tiling, wide_row_bytes);
    const bool fits = copies_async ? 3 * bytes <= local_budget(tiling)
                                   : 2 * bytes <= local_budget(tiling) && can_stage(tiling, wide_row_bytes);
    return fits ? wide_row_bytes : narrow_row_bytes;
  }

  Stages usual_stages(const MatrixTiling& tiling, size_t row_bytes) const {
    const size_t most = instruction->by_warpgroup() ? most_stages : copies_async ? 4 : 2;
    return {.row_bytes = row_bytes,
            .count = std::clamp<size_t>(local_budget(tiling) / stage_bytes(tiling, row_bytes), 2, most)};
  }

  /// A compute unit's cycles for one k-tile. Its arithmetic, its reads of local memory and its share of the
  /// L2 cache's bandwidth overlap, but never perfectly.
  double k_tile_cycles(const MatrixTiling& tiling, size_t row_bytes) const {
    constexpr double local_bytes_per_cycle = 128;
    constexpr double l2_bytes_per_cycle = 56;
    const double local = real(row_bytes);
    const double global = local / real(widening);
    // The loads of fragments take issue slots from the arithmetic, unless wgmma does them itself.
    const double loads = instruction->by_warpgroup() ? 0 : 4 / real(tiling.part_m) + 4 / real(tiling.part_n);
    const std::array parts{
        real(tiling.tile_m * tiling.tile_n) * global * (1 + loads) / instruction->bytes_per_cycle,
        real(tiling.sub_groups() * (tiling.part_m + tiling.part_n)) * local / local_bytes_per_cycle,
        real(rows_of_a(tiling) + tiling.tile_n) * global / l2_bytes_per_cycle};
    return (7 * std::ranges::max(parts) + std::reduce(parts.begin(), parts.end())) / 8;
  }

  /// The cycles of the busiest compute unit, and of the split-K reduction.
  double cycles(const MatrixTiling& tiling, Stages stages, size_t split) const {
    constexpr double latency = 1100;
    constexpr double second_launch = 4500;
    constexpr double memory_bytes_per_cycle = 13;  // For each compute unit.
    constexpr double stored_bytes_per_cycle = 17;
    const size_t tiles = divide_up(shape.m, tiling.tile_m) * divide_up(shape.n, tiling.tile_n);
    const size_t queue = divide_up(tiles * split, device->compute_units);
    const size_t resident = std::clamp<size_t>(
        instruction->local_memory_bytes / (stages.count * stage_bytes(tiling, stages.row_bytes)), 1,
        instruction->by_warpgroup() ? 1 : std::min<size_t>(queue, 4));

    const double k_tile =
        std::max(k_tile_cycles(tiling, stages.row_bytes), latency / real(resident * (stages.count - 1)));
    const double epilogue = real(output_bytes()) / real(tiles) / stored_bytes_per_cycle;
    const double work = real(queue) * (real(divide_up(k_tiles(stages.row_bytes), split)) * k_tile + epilogue +
                                       latency / real(resident));
    const double bandwidth = memory_bytes_per_cycle * real(device->compute_units);
    const double traffic = real((shape.m + shape.n) * shape.row_bytes + split * output_bytes()) / bandwidth;
    const double reduction = split > 1 ? second_launch + real((split + 1) * output_bytes()) / bandwidth : 0;
    return std::max(work, (work + 7 * traffic) / 8) + reduction;
  }

  size_t best_split(const MatrixTiling& tiling, Stages stages) const {
    size_t best = 1;
    for (size_t split = 2; !device->is_cpu() && split <= most_splits(tiling, stages.row_bytes); ++split) {
      // The model is rough, so more partials must gain a few percent.
      if (1.03 * cycles(tiling, stages, split) < cycles(tiling, stages, best)) best = split;
    }
    return best;
  }

  double usual_cycles(const MatrixTiling& tiling) const {
    const Stages stages = usual_stages(tiling, usual_row_bytes(tiling));
    return cycles(tiling, stages, best_split(tiling, stages));
  }

  /// The fastest first, and then up to two that may be faster in truth.
  std::vector<MatrixTiling> best_tilings() const {
    std::vector<MatrixTiling> ranked = tilings();
    std::ranges::stable_sort(ranked, {}, [&](const MatrixTiling& tiling) { return usual_cycles(tiling); });
    const double limit = 1.15 * usual_cycles(ranked.front());
    while (ranked.size() > 3 || usual_cycles(ranked.back()) > limit) ranked.pop_back();
    return ranked;
  }
};

void list_alternatives(Run& run, const Planner& planner, const std::vector<MatrixTiling>& ranked) {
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

MatrixTiling declare_tile(Run& run, const Planner& planner, const MatrixTiling& best) {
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

Stages declare_stages(Run& run, const Planner& planner, const MatrixTiling& tiling) {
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
  const Planner planner{.device = &run.device(),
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
  return {tiling, split};
}

}  // namespace clgauge
