#include "bench/math/gemm_tiling.hpp"

#include <numeric>
#include <ranges>

#include "bench/matrix/instruction.hpp"
#include "bench/parameters.hpp"
#include "bench/register_file.hpp"

namespace clgauge {
namespace {

/// A product's tiles on a device's compute units.
struct Waves {
  GemmTiling tiling;
  size_t n;
  size_t units;

  GemmSplitK split(size_t wave, size_t partials_per_tile) const {
    const size_t tiles = tiling.tiles(n);
    const size_t split_tiles = partials_per_tile > 1 ? tiles % (wave * units) : 0;
    return {.whole_tiles = tiles - split_tiles,
            .split_tiles = split_tiles,
            .partials_per_tile = partials_per_tile};
  }

  /// The steps of k that the busiest compute unit makes.
  size_t longest_queue(size_t wave, size_t partials_per_tile) const {
    // Starting a partial, storing it and adding it to the others take about as long as this many.
    constexpr size_t steps_for_partial = 48;
    const GemmSplitK tiles = split(wave, partials_per_tile);
    return divide_up(tiles.whole_tiles, units) * n +
           divide_up(tiles.partials(), units) * (divide_up(n, partials_per_tile) + steps_for_partial);
  }

  size_t evenest_split(size_t wave) const {
    const size_t most = std::min<size_t>(16, divide_up(n, tiling.tile_k));
    return std::ranges::min(std::views::iota(size_t{1}, most + 1), {}, [&](size_t partials) {
      // A second launch must gain a few percent.
      return longest_queue(wave, partials) * (partials > 1 ? 103 : 100);
    });
  }

  /// The share of the device's time that goes into the product itself.
  double efficiency(size_t wave) const {
    return static_cast<double>(n * n * n) /
           static_cast<double>(units * longest_queue(wave, evenest_split(wave)) * tiling.tile_elements());
  }
};

/// How many groups a compute unit runs at once, if their accumulators take half of a large register file.
/// With less than a full wave of whole tiles, a device may give one unit two of them, and another only
/// partials.
size_t usual_wave(const GemmTiling& tiling, size_t element_bytes) {
  return std::clamp<size_t>((128 << 10) / (tiling.tile_elements() * element_bytes), 1, 4);
}

GemmTiling shrunk_to_fit(GemmTiling tiling, const DeviceInfo& device, size_t element_bytes) {
  const auto fits_locally = [&] { return tiling.local_bytes(element_bytes) <= device.local_memory_bytes; };
  while (!fits_locally() && tiling.tile_k > tiling.width) tiling.tile_k /= 2;
  while ((!fits_locally() || tiling.group() > device.max_group_size) && tiling.group() > 1) {
    (tiling.tile_m / tiling.item_m > tiling.tile_n / tiling.item_n ? tiling.tile_m : tiling.tile_n) /= 2;
  }
  return tiling;
}

/// The default for large products comes first. Large blocks read less from local memory, but need more
/// registers; small tiles waste less at the edges, and give more compute units work.
std::vector<GemmTiling> tilings_for(const DeviceInfo& device, size_t element_bytes) {
  const size_t lanes = 16 / element_bytes;  // Of a 128-bit vector.
  if (device.is_cpu()) {
    return {{.tile_m = 64,
             .tile_n = 64,
             .tile_k = 32,
             .item_m = 2 * lanes,
             .item_n = 4 * lanes,
             .width = 2 * lanes},
            {.tile_m = 64,
             .tile_n = 64 * lanes,
             .tile_k = 16,
             .item_m = 4 * lanes,
             .item_n = 4 * lanes,
             .width = 4 * lanes},
            {.tile_m = 64, .tile_n = 64, .tile_k = 32, .item_m = lanes, .item_n = 4 * lanes, .width = lanes}};
  }
  if (!has_large_register_file(device)) {
    return {{.tile_m = 64, .tile_n = 64, .tile_k = 2 * lanes, .item_m = 4, .item_n = 4, .width = lanes},
            {.tile_m = 64, .tile_n = 64, .tile_k = 2 * lanes, .item_m = 8, .item_n = 4, .width = lanes},
            {.tile_m = 32, .tile_n = 32, .tile_k = 2 * lanes, .item_m = 4, .item_n = 4, .width = lanes},
            {.tile_m = 128, .tile_n = 64, .tile_k = 2 * lanes, .item_m = 8, .item_n = 8, .width = lanes}};
  }
  if (element_bytes == 8) {
    return {{.tile_m = 128, .tile_n = 128, .tile_k = 8, .item_m = 8, .item_n = 8, .width = 2},
            {.tile_m = 64, .tile_n = 64, .tile_k = 8, .item_m = 8, .item_n = 4, .width = 2},
            {.tile_m = 32, .tile_n = 64, .tile_k = 8, .item_m = 4, .item_n = 4, .width = 2}};
  }
  return {{.tile_m = 128, .tile_n = 128, .tile_k = 8, .item_m = 16, .item_n = 8, .width = 4},
          {.tile_m = 64, .tile_n = 64, .tile_k = 16, .item_m = 8, .item_n = 4, .width = 4},
          {.tile_m = 32, .tile_n = 64, .tile_k = 16, .item_m = 4, .item_n = 4, .width = 4},
          {.tile_m = 128, .tile_n = 128, .tile_k = 8, .item_m = 8, .item_n = 8, .width = 4}};
}

/// Lists the tilings as alternatives, and returns the first that keeps the device busy.
GemmTiling default_tiling(Run& run, size_t element_bytes) {
  const DeviceInfo& device = run.device();
  std::vector<GemmTiling> tilings = tilings_for(device, element_bytes);
  for (GemmTiling& tiling : tilings) {
    tiling = shrunk_to_fit(tiling, device, element_bytes);
    const auto [tile_m, tile_n, tile_k, item_m, item_n, width] = tiling;
    run.alternatives({"TILE_M", "TILE_N", "TILE_K", "ITEM_M", "ITEM_N", "WIDTH"},
                     {{tile_m, tile_n, tile_k, item_m, item_n, width}});
  }
  // A setting must mean the same tiling at every size.
  for (const char* name : {"TILE_M", "TILE_N", "TILE_K", "ITEM_M", "ITEM_N", "WIDTH", "PATCH", "A_STEP"}) {
    if (run.bench_case().params.contains(name)) return tilings.front();
  }
  if (!has_large_register_file(device)) return tilings.front();
  constexpr double busy_enough = 0.75;
  return std::ranges::max(tilings, {}, [&](const GemmTiling& tiling) {
    const Waves waves{tiling, run.axis<size_t>("n"), device.compute_units};
    return std::min(waves.efficiency(usual_wave(tiling, element_bytes)), busy_enough);
  });
}

}  // namespace

GemmTiling declare_gemm_tiling(Run& run, size_t element_bytes) {
  const GemmTiling defaults = default_tiling(run, element_bytes);
  const GemmTiling tiling{
      run.parameter("TILE_M", defaults.tile_m), run.parameter("TILE_N", defaults.tile_n),
      run.parameter("TILE_K", defaults.tile_k), run.parameter("ITEM_M", defaults.item_m),
      run.parameter("ITEM_N", defaults.item_n), declare_vector_width(run, defaults.width)};
  const auto [tile_m, tile_n, tile_k, item_m, item_n, width] = tiling;
  Run::require(tile_m % item_m == 0 && tile_n % item_n == 0,
               "ITEM_M and ITEM_N must divide TILE_M and TILE_N");
  Run::require(item_m % width == 0 && item_n % width == 0 && tile_k % width == 0 && tile_k % 2 == 0,
               "WIDTH must divide ITEM_M, ITEM_N and an even TILE_K");
  const auto n = run.axis<size_t>("n");
  // Beside 8 x 8 doubles, AMD's compiler has registers for edges only with single loads and the earliest
  // store.
  const bool lacks_registers = element_bytes == 8 && item_m * item_n >= 64 && tiling.has_edges(n);
  const size_t widest_fetch = n % width == 0 ? width : 1;
  const size_t fetch = run.parameter("FETCH", lacks_registers ? 1 : widest_fetch);
  Run::require(fetch == 1 || fetch == widest_fetch, "FETCH must be 1, or WIDTH if that divides n");
  const size_t patch = run.parameter("PATCH", std::gcd<size_t>(tile_n / item_n, 2));
  Run::require(tile_n / item_n % patch == 0, "PATCH must divide TILE_N / ITEM_N");
  // With doubles the last step is the fastest, but AMD's compiler spills with any in the second half.
  const bool stores_late =
      element_bytes == 8 && (run.device().is_cpu() || nvidia_architecture(run.device()) > 0);
  const size_t usual_step = stores_late ? tile_k - 1 : std::max<size_t>(tile_k / 2 - 1, 1);
  const size_t a_step = run.parameter("A_STEP", lacks_registers ? 1 : usual_step);
  Run::require(a_step < tile_k, "A_STEP must be below TILE_K");
  const size_t span = run.parameter("SPAN", run.device().is_cpu() ? width : 1);
  Run::require(width % span == 0, "SPAN must divide WIDTH");
  require_group_size(run, "TILE_M / ITEM_M x TILE_N / ITEM_N", tiling.group());
  run.require_local(tiling.local_bytes(element_bytes));
  // The work on one pair of tiles of A and B is unrolled, and so are an item's fetches of the next. Beyond
  // these limits a compiler takes minutes.
  require_at_most("TILE_K x ITEM_M x ITEM_N / SPAN", tile_k * item_m * item_n / span, 8192);
  require_at_most("(TILE_M + TILE_N) x TILE_K over the items of a work-group",
                  tiling.operand_elements() / tiling.group(),
                  std::max<size_t>(256, defaults.operand_elements() / defaults.group()));
  // Beside each element that it fetches, an item may keep an address and a mask.
  require_private_memory("TILE_M, TILE_N and TILE_K",
                         (tiling.tile_elements() + 4 * tiling.operand_elements()) * element_bytes);
  return tiling;
}

GemmSplitK declare_gemm_split_k(Run& run, const GemmTiling& tiling, size_t element_bytes) {
  const auto n = run.axis<size_t>("n");
  const Waves waves{tiling, n, run.device().compute_units};
  const size_t wave = run.parameter("WAVE", usual_wave(tiling, element_bytes));
  const size_t partials = run.parameter("SPLIT", run.device().is_cpu() ? 1 : waves.evenest_split(wave));
  run.alternatives({"SPLIT"}, {{1}});
  require_at_most("SPLIT", partials, divide_up(n, tiling.tile_k));
  return waves.split(wave, partials);
}

}  // namespace clgauge
