#include <cmath>

#include "bench/image/source.hpp"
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
  const double a = run.variant() == "npp" ? -0.5 : -0.75;
  if (run.variant() == "npp") {
    run.note("NPP has no cubic with a = -0.75, so this is Catmull-Rom's, with a = -0.5");
  }

  const auto taps = [=, old_width = picture.width, old_height = picture.height](int32_t* firsts,
                                                                                float* weights) {
    ref_resize_taps(firsts, weights, width, old_width, a);
    ref_resize_taps(firsts + width, weights + 4 * width, height, old_height, a);
  };
  const size_t count = width + height;
  const std::string key = problem_of(run.which()).file_name("") + " " + std::to_string(a);
  const auto firsts = run.input<int32_t>("firsts", count, Place::device, key + " firsts", [=](int32_t* to) {
    taps(to, std::vector<float>(4 * count).data());
  });
  const auto weights = run.input<float>("weights", {count, 4}, Place::device, key + " weights",
                                        [=](float* to) { taps(std::vector<int32_t>(count).data(), to); });

  const size_t group = run.group_size(128);
  const Grid grid{{width, divide_up(height, run.parameter("ROWS", 32))}, {group, 1}};
  const auto& kernel = run.kernel("image/resize.cl", "resize", picture.defines());
  run.defeat_caches();
  run.measure(Work{resized.size() / 4}, [&](Queue& q) {
    q.launch(kernel, grid, resized, picture.pixels, firsts, weights, picture.width, picture.height, width,
             height);
  });
  run.expect(resized, rounding_of(run),
             [&](uint8_t* want) { ref_resize(want, width, height, picture.host(), a); });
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
