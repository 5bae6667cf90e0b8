#include "cpu_ref/roofline/rotate.h"

#include <bit>

#include "bench/parameters.hpp"
#include "core/run.hpp"

namespace clgauge {
namespace {

/// The input repeats after a prime number of quads, so that the CPU need not redo all of the work.
constexpr size_t period = 4 * 65521;
constexpr float c = 0.7F;

void fill_repeating(float* to, size_t n, Random random) {
#pragma omp parallel for schedule(static)
  for (size_t i = 0; i < n; ++i) to[i] = static_cast<float>(1 + random.fraction(i % period));
}

void roofline(Run& run) {
  const DeviceInfo& device = run.device();
  const size_t n = run.axis<size_t>("bytes") / sizeof(float);
  const auto fmas = run.axis<uint32_t>("fmas");
  const auto from =
      run.input<float>("from", n, Place::device, "repeating floats",
                       [n, random = run.randomness("from")](float* to) { fill_repeating(to, n, random); });
  const auto to = run.output<float>("to", n);
  if (run.uses_kernels() && !device.fma) {
    run.note("emulated: the device has no fused multiply-add, so fma() is a library routine");
  }

  const size_t width = std::max<size_t>(2, std::bit_floor(device.vector_bytes / sizeof(float)));
  const size_t group = run.group_size(device.runs_items_in_turn() ? 1 : 256);
  const size_t unroll = run.parameter("UNROLL", device.runs_items_in_turn() ? 7 : 2);
  const size_t item_quads = unroll * width / 2;
  require_at_most("UNROLL", unroll, 16);
  require_private_memory("GROUP and UNROLL", group * item_quads * 32);
  const auto quads = static_cast<uint32_t>(n / 4);
  const auto& kernel = run.kernel("roofline/rotate.cl", "rotate_pairs", {{"WIDTH", std::to_string(width)}});
  run.defeat_caches();
  run.measure(Work{2 * n * fmas}, divide_up(quads, group * item_quads), [&](Queue& q, Slice groups) {
    q.launch(kernel, {groups.count * group, group}, to, from, quads, fmas, c, groups.first);
  });

  const RefRotation rotation{fmas, c, device.rounds_toward_zero};
  const size_t distinct = std::min(n, period);
  run.expect(
      to, exact,
      Reference<float>{.oracle = [&](float* want) { ref_rotate(want, from.host(), distinct / 2, rotation); },
                       .tuned = [&](float* out) { ref_rotate_tuned(out, from.host(), n / 2, rotation); },
                       .period = distinct});
}

const Registration registration{
    {.id = "roofline.fp32",
     .summary = "A copy with fused multiply-adds on each float, whose sweep draws the measured roofline",
     .unit = units::gigaflops,
     .axes = {Axis::size("bytes", "256MiB", {16, 1LL << 35, 16}), Axis::count("fmas", 64, {1, 4096})},
     .smoke = {"bytes=8208 fmas=19"},
     .quick = {},
     .standard = {},
     .full = {"fmas=1..1024*2"},
     .body = roofline}};

}  // namespace
}  // namespace clgauge
