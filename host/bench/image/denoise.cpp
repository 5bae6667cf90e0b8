#include <algorithm>
#include <bit>
#include <numbers>

#include "bench/image/source.hpp"
#include "bench/parameters.hpp"
#include "bench/register_file.hpp"

namespace clgauge {
namespace {

constexpr double noise = 10;
/// The h of the formula in cpu_ref/image/image.h.
constexpr float strength = 12;

/// The pixels that one work-group makes, and its items.
struct Tiling {
  std::array<size_t, 2> pixels;
  std::array<size_t, 2> group;
};

Tiling declare_tiling(Run& run, const Source& picture) {
  constexpr size_t halo = ref_patch - 1;
  constexpr size_t reach = ref_window - 1;
  const DeviceInfo& device = run.device();
  const auto local_bytes = [](size_t columns, size_t rows) {
    return 4 * ((columns + reach) * (rows + halo + reach) + 2 * columns * rows);
  };
  const size_t rows = run.parameter("ROWS", has_large_register_file(device) ? 8 : 4);
  size_t columns = std::min<size_t>(128, std::bit_ceil(picture.width + halo));
  size_t bands =
      std::min<size_t>(8 / std::min<size_t>(rows, 8), std::bit_ceil(divide_up(picture.height, rows)));
  while (columns * bands > 8 && (columns * bands > device.max_group_size ||
                                 local_bytes(columns, bands * rows) > device.local_memory_bytes)) {
    (bands > 1 ? bands : columns) /= 2;
  }
  columns = run.parameter("COLUMNS", columns);
  bands = run.parameter("BANDS", bands);
  run.alternatives({"COLUMNS", "BANDS", "ROWS"}, run.device().is_cpu()
                                                     ? Run::Rows{{32, 1, 8}, {64, 1, 8}}
                                                     : Run::Rows{{128, 1, 8}, {64, 2, 8}, {64, 4, 4}});
  Run::require(columns > halo, "COLUMNS must be at least " + std::to_string(ref_patch));
  require_at_most("ROWS", rows, 64);
  require_group_size(run, "COLUMNS x BANDS", columns * bands);
  // For each of its pixels, an item keeps three colours and a square.
  require_private_memory("COLUMNS, BANDS and ROWS", columns * bands * (rows + halo) * 13 * sizeof(float));
  run.require_local(local_bytes(columns, bands * rows));
  return {{columns - halo, bands * rows}, {columns, bands}};
}

void denoise(Run& run) {
  const Source picture(run, noise);
  const auto denoised = run.output<uint8_t>("denoised", {picture.height, picture.width, 4});
  const bool naive = run.variant() == "naive";
  const size_t side = naive ? run.square_group_side() : 0;
  require_group_size(run, "SIDE x SIDE", side * side);
  const Tiling tiling = naive ? Tiling{{side, side}, {side, side}} : declare_tiling(run, picture);
  const std::string name = naive ? "denoise_naive" : "denoise";
  Defines defines = with_narrow_sub_groups(picture.defines(), run.device());
  defines.insert({{"PATCH", std::to_string(ref_patch)}, {"WINDOW", std::to_string(ref_window)}});
  const auto& kernel = run.kernel("image/" + name + ".cl", name, defines);

  constexpr float decay = -std::numbers::log2e_v<float> / (3 * ref_patch * ref_patch * strength * strength);
  const size_t across = divide_up(picture.width, tiling.pixels[0]) * tiling.group[0];
  run.measure(Work{picture.area()}, divide_up(picture.height, tiling.pixels[1]), [&](Queue& q, Slice bands) {
    q.launch(kernel, {{across, bands.count * tiling.group[1]}, tiling.group}, denoised, picture.pixels,
             picture.width, picture.height, decay, bands.first);
  });
  run.expect(denoised, rounding_of(run),
             Reference<uint8_t>{.oracle = [&](uint8_t* want) { ref_denoise(want, picture.host(), strength); },
                                .shared = true});
}

const Registration registration{
    on_a_picture({.id = "image.denoise",
                  .summary = "Non-local means, with a 7 x 7 patch in a 15 x 15 window",
                  .variants = {{.name = "naive"}},
                  .smoke = {"width=5 height=3"},
                  .quick = {"width=96 height=54"},
                  .body = denoise},
                 1920, 1080)};

}  // namespace
}  // namespace clgauge
