#include <algorithm>
#include <bit>
#include <cmath>

#include "bench/parameters.hpp"
#include "core/run.hpp"

extern "C" void ref_image_sums(uint32_t* sums, size_t sum_rows, const uint32_t* image, size_t width,
                               size_t pixels, size_t side, size_t rows);

namespace clgauge {
namespace {

constexpr size_t pixel_bytes = 16;

void image(Run& run) {
  const size_t pixels = run.axis<size_t>("bytes") / pixel_bytes;
  Run::require(pixels < (1U << 31), "an image has fewer than 2^31 pixels");
  const size_t width = std::bit_ceil(static_cast<size_t>(std::sqrt(pixels)));
  const size_t height = divide_up(pixels, width);
  const size_t side = run.square_group_side();
  if (run.device().is_cpu()) run.alternatives({"SIDE", "ROWS"}, {{64, 4}, {4, 16}});
  require_group_size(run, "SIDE x SIDE", side * side);
  const size_t rows = run.parameter("ROWS", std::clamp<size_t>(height / side / 4, 1, 32));
  const size_t sum_rows = divide_up(height, side * rows) * side;
  Run::require(sum_rows * rows * width <= size_t{1} << 32,
               "SIDE x ROWS is too large: the kernel counts pixels in 32 bits");

  const auto picture = run.random<uint32_t>("image", {height, 4 * width}, {}, Place::image);
  const auto sums = run.output<uint32_t>("sums", {sum_rows, width});
  const auto& kernel = run.kernel("memory/image.cl", "read_pixels");
  run.bounded_by(Peak::memory);
  run.measure(Work{pixel_bytes * pixels + 4 * sums.size()}, [&](Queue& q) {
    q.launch(kernel, {{width, sum_rows}, {side, side}}, sums, picture, static_cast<uint32_t>(pixels));
  });
  run.expect(sums, exact, [&](uint32_t* want) {
    ref_image_sums(want, sum_rows, picture.host(), width, pixels, side, rows);
  });
}

const Registration registration{
    {.id = "memory.image",
     .summary = "Bandwidth of reads through an image object and a sampler, 16 bytes a pixel",
     .unit = units::gigabytes,
     .axes = {Axis::bytes("512MiB", pixel_bytes)},
     .variants = {{.name = "portable", .needs = {Feature::images}}},
     .has_reference = false,
     .smoke = {"bytes=70000"},
     .quick = {"bytes=64MiB"},
     .full = {"bytes=4KiB..1GiB*4"},
     .body = image}};

}  // namespace
}  // namespace clgauge
