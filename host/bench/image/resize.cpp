#include <bit>
#include <cmath>

#include "bench/image/source.hpp"
#include "bench/parameters.hpp"
#include "picture/picture.hpp"

namespace clgauge {
namespace {

void resize(Run& run) {
  const Source picture(run);
  const auto scaled = [scale = run.axis<double>("scale")](uint32_t side) {
    return static_cast<uint32_t>(std::max(std::round(side * scale), 1.0));
  };
  const uint32_t width = scaled(picture.width);
  const uint32_t height = scaled(picture.height);
  Run::require(std::max(width, height) <= longest_picture_side,
               "a picture has at most " + std::to_string(longest_picture_side) + " pixels on a side");
  const auto resized = run.output<uint8_t>("resized", {height, width, 4});
  const RefCubic cubic = run.variant() == "npp" ? ref_lagrange : ref_keys;
  if (cubic == ref_lagrange) run.note("NPP's cubic is Lagrange's, and is checked as that");

  std::vector<int32_t> first_taps(width + height + 1);
  std::vector<float> tap_weights(size_t{4} * (width + height));
  ref_resize_taps(first_taps.data(), tap_weights.data(), width, picture.width, cubic);
  ref_resize_taps(&first_taps[width], &tap_weights[size_t{4} * width], height, picture.height, cubic);
  const auto firsts = run.table("firsts", first_taps);
  const auto weights = run.table("weights", tap_weights);

  const size_t group = run.group_size(128);
  // An item filters three rows more than it needs, but a small picture must still fill the device.
  const size_t pixels_per_item = size_t{width} * height / (run.device().compute_units * 2048);
  const size_t rows = run.parameter("ROWS", std::bit_floor(std::clamp<size_t>(pixels_per_item, 1, 32)));
  // An image's taps take four times the registers.
  require_at_most("UNROLL", run.parameter("UNROLL", run.variant() == "image" ? 2 : 4), 8);
  if (!run.device().is_cpu()) run.alternatives({"UNROLL"}, {{1}});
  const Grid grid{{width, divide_up(height, rows)}, {group, 1}};
  const auto& kernel = run.kernel("image/resize.cl", "resize", picture.defines());
  run.defeat_caches();
  run.measure(Work{resized.size() / 4}, [&](Queue& q) {
    q.launch(kernel, grid, resized, picture.pixels, firsts, weights, picture.width, picture.height, width,
             height);
  });
  run.expect(resized, rounding_of(run),
             [&](uint8_t* want) { ref_resize(want, width, height, picture.host(), cubic); });
}

const Registration registration{
    on_a_picture({.id = "image.resize",
                  .summary = "Bicubic resizing of a picture by scale",
                  .axes = {Axis::real("scale", 2, 0.01, 16)},
                  .variants = {image_object_variant(), Variant::library("npp", "cuda")},
                  .smoke = {"width=37 height=23 scale=1.7,0.6"},
                  .quick = {"width=960 height=540"},
                  .standard = {"width=3840 height=2160", "scale=0.5"},
                  .full = {"width=3840 height=2160 scale=0.25,0.5,0.75,1.5"},
                  .body = resize})};

}  // namespace
}  // namespace clgauge
