#include "bench/matrix/gemm_planner.hpp"

#include <numeric>

#include "base/containers.hpp"

namespace clgauge {
namespace {

/// The widths that cl/matrix/wgmma.h has.
constexpr std::array<size_t, 5> wgmma_widths{256, 192, 128, 64, 32};
/// Of Hopper's local memory, the stages of cl/matrix/gemm_tma.h take so much by default.
constexpr size_t usual_tma_bytes = 192 << 10;
constexpr size_t most_partials = 128;
constexpr size_t most_partial_bytes = 256 << 20;

double real(size_t count) { return static_cast<double>(count); }

}  // namespace

size_t GemmPlanner::rows_of_a(const MatrixTiling& tiling) const {
  if (!instruction->by_warpgroup()) return tiling.tile_m;
  const size_t least = tiling.tile_m - std::min(tiling.tile_m, tiling.tile_n);
  return std::clamp(divide_up(shape.m, 8) * 8, least, tiling.tile_m);
}

size_t GemmPlanner::stage_bytes(const MatrixTiling& tiling, size_t row_bytes) const {
  return (rows_of_a(tiling) + tiling.tile_n) * (row_bytes + instruction->row_padding_bytes);
}

bool GemmPlanner::can_stage(const MatrixTiling& tiling, size_t row_bytes) const {
  constexpr size_t item_bytes = 128;
  return (tiling.tile_m + tiling.tile_n) * row_bytes / widening <= item_bytes * tiling.group(*instruction);
}

size_t GemmPlanner::element_bytes() const { return type->stored.bytes * widening; }

size_t GemmPlanner::k_tiles(size_t row_bytes) const { return shape.row_bytes * widening / row_bytes; }

size_t GemmPlanner::output_bytes() const { return shape.m * shape.n * type->accumulator.bytes; }

size_t GemmPlanner::most_splits(const MatrixTiling& tiling, size_t row_bytes) const {
  constexpr size_t most_group_rows = 65535;
  const size_t most = std::min({k_tiles(row_bytes), most_partials, most_partial_bytes / output_bytes(),
                                most_group_rows / divide_up(shape.m, tiling.tile_m)});
  return std::max<size_t>(most, 1);
}

TilingNeeds GemmPlanner::needs(size_t tile_m, size_t tile_n) const {
  const bool stages_much = !copies_async && !instruction->is_plain() && tile_m + tile_n >= 256;
  const size_t least_items = std::max<size_t>(4 * instruction->lanes, stages_much ? 256 : 128);
  return {.tile_m = tile_m,
          .tile_n = tile_n,
          .accumulators = std::min(instruction->gemm_accumulators, tile_m * tile_n / least_items),
          .local_bytes = [this](const MatrixTiling& its) { return 2 * stage_bytes(its, narrow_row_bytes); }};
}

std::vector<MatrixTiling> GemmPlanner::tilings() const {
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

bool GemmPlanner::takes_width(size_t tile_n) const {
  return type->id == ref_fp64 ? tile_n == instruction->n : std::ranges::count(wgmma_widths, tile_n) > 0;
}

size_t GemmPlanner::local_budget(const MatrixTiling& tiling) const {
  if (instruction->by_warpgroup()) return usual_tma_bytes;
  return instruction->local_memory_bytes / (copies_async && tiling.group(*instruction) > 128 ? 1 : 2);
}

std::array<size_t, 2> GemmPlanner::row_sizes() const {
  if (!instruction->is_plain()) return {narrow_row_bytes, wide_row_bytes};
  return {std::max(narrow_row_bytes / 2, 16 * widening), narrow_row_bytes};
}

size_t GemmPlanner::usual_row_bytes(const MatrixTiling& tiling) const {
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

Stages GemmPlanner::usual_stages(const MatrixTiling& tiling, size_t row_bytes) const {
  const size_t most = instruction->by_warpgroup() ? most_stages : copies_async ? 4 : 2;
  return {.row_bytes = row_bytes,
          .count = std::clamp<size_t>(local_budget(tiling) / stage_bytes(tiling, row_bytes), 2, most)};
}

double GemmPlanner::k_tile_cycles(const MatrixTiling& tiling, size_t row_bytes) const {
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

double GemmPlanner::cycles(const MatrixTiling& tiling, Stages stages, size_t split) const {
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

size_t GemmPlanner::best_split(const MatrixTiling& tiling, Stages stages) const {
  size_t best = 1;
  for (size_t split = 2; !device->is_cpu() && split <= most_splits(tiling, stages.row_bytes); ++split) {
    // The model is rough, so more partials must gain a few percent.
    if (1.03 * cycles(tiling, stages, split) < cycles(tiling, stages, best)) best = split;
  }
  return best;
}

double GemmPlanner::usual_cycles(const MatrixTiling& tiling) const {
  const Stages stages = usual_stages(tiling, usual_row_bytes(tiling));
  return cycles(tiling, stages, best_split(tiling, stages));
}

std::vector<MatrixTiling> GemmPlanner::best_tilings() const {
  std::vector<MatrixTiling> ranked = tilings();
  std::ranges::stable_sort(ranked, {}, [&](const MatrixTiling& tiling) { return usual_cycles(tiling); });
  const double limit = 1.1 * usual_cycles(ranked.front());
  while (ranked.size() > 3 || usual_cycles(ranked.back()) > limit) ranked.pop_back();
  return ranked;
}

}  // namespace clgauge
