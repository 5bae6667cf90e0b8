#include "bench/image/source.hpp"
#include "bench/parameters.hpp"
#include "bench/register_file.hpp"

namespace clgauge {
namespace {

/// Sharpening that leaves flat areas as they are. The weights have no symmetry for a compiler to use, and are
/// multiples of 1/256, so every sum is exact in fp32.
void make_weights(float* weights, size_t count, Random random) {
  float total = 0;
  for (size_t i = 0; i < count; ++i) {
    weights[i] = -static_cast<float>(1 + random.bits(i) % (512 / count)) / 256;
    total += weights[i];
  }
  weights[count / 2] += 1 - total;
}

void convolve(Run& run) {
  const auto size = run.axis<size_t>("size");
  const Source picture(run);
  const auto weights = run.input<float>(
      "weights", {size, size},
      [size, random = run.randomness("weights")](float* to) { make_weights(to, size * size, random); });
  const auto sharpened = run.output<uint8_t>("sharpened", {picture.height, picture.width, 4});

  const size_t group = run.group_size(128);
  const bool many_registers = has_large_register_file(run.device());
  const size_t columns = run.parameter("COLUMNS", many_registers ? 2 : 1);
  const size_t rows = run.parameter("ROWS", many_registers ? 8 : 4);
  run.alternatives({"GROUP", "COLUMNS", "ROWS"}, run.device().is_cpu()
                                                     ? Run::Rows{{32, 4, 16}, {16, 8, 8}}
                                                     : Run::Rows{{128, 2, 8}, {64, 4, 4}, {256, 1, 4}});
  require_at_most("COLUMNS x ROWS", columns * rows, 256);
  require_private_memory("GROUP, COLUMNS and ROWS", group * columns * rows * 4 * sizeof(float));
  Defines defines = picture.defines();
  defines["SIZE"] = std::to_string(size);
  const auto& kernel = run.kernel("image/convolve.cl", "convolve", defines);
  const Grid grid{{divide_up(picture.width, columns), divide_up(picture.height, rows)}, {group, 1}};
  run.defeat_caches();
  run.bounded_by(Peak::memory, 1.0 / 8);
  run.measure(Work{picture.area()}, [&](Queue& q) {
    q.launch(kernel, grid, sharpened, picture.pixels, weights, picture.width, picture.height);
  });
  // Sums are multiples of 1/256, so this bias turns rounding into truncation.
  const float bias = run.variant() == "npp" ? 1.F / 512 - 0.5F : 0;
  if (run.variant() == "npp") run.note("NPP truncates where the others round, and is checked as that");
  // A sampler gives fractions of 255, whose sums are not exact.
  run.expect(sharpened, run.variant() == "image" ? rounding_of(run) : exact,
             [&](uint8_t* want) { ref_convolve(want, picture.host(), weights.host(), size, bias); });
}

const Registration registration{
    on_a_picture({.id = "image.convolve",
                  .summary = "Sharpens a picture with size x size weights",
                  .axes = {Axis::choice("size", {3, 5})},
                  .variants = {image_object_variant(), Variant::library("npp", "cuda")},
                  .usual_share = 0.3,  // The larger size is bound by arithmetic.
                  .smoke = {"width=37 height=19 size=3,5"},
                  .quick = {"width=1920 height=1080"},
                  .standard = {"size=3,5"},
                  .body = convolve})};

}  // namespace
}  // namespace clgauge
