#include "bench/image/source.hpp"
#include "bench/parameters.hpp"
#include "bench/persistent_groups.hpp"

namespace clgauge {
namespace {

void histogram(Run& run) {
  const Source picture(run);
  const auto counts = run.output<uint32_t>("counts", 256);
  const bool cpu = run.device().is_cpu();
  const auto work = run.state("tally", 32 + 2 * counts.size());
  const size_t group = run.group_size(cpu ? 256 : 1024);
  declare_copies(run, cpu ? 1 : 32, 2 * sizeof(uint32_t));
  const size_t unroll = run.parameter("UNROLL", 3);
  require_at_most("UNROLL", unroll, 128);
  require_private_memory("GROUP and UNROLL", group * unroll * 16);
  const size_t steps = picture.area() / 4 / unroll;
  // A compute unit holds few groups however small they are.
  const size_t groups = run.parameter("GROUPS", std::min<size_t>(divide_up(1024, group), 4));
  const Grid grid = persistent_grid(run.device(), steps, group, groups);
  Run::require(grid.items[0] / group < 1 << 16, "the kernel adds up at most 65535 work-groups");
  const auto& kernel = run.kernel("image/histogram.cl", "histogram");
  run.defeat_caches();
  run.bounded_by(Peak::memory, 1.0 / 4);
  run.measure(Work{picture.area()}, [&](Queue& q) {
    q.launch(kernel, grid, counts, work, picture.pixels, static_cast<uint32_t>(picture.area()));
  });
  run.expect(counts, exact, [&](uint32_t* want) { ref_histogram(want, picture.host()); });
}

const Registration registration{
    on_a_picture({.id = "image.histogram",
                  .summary = "256 bins of a picture's luminance, with local atomics",
                  .axes = {Axis::choice("content", {"photo-like", "flat"})},
                  .smoke = {"width=131 height=37 content=photo-like,flat"},
                  .quick = {"width=1920 height=1080"},
                  .standard = {"content=photo-like,flat"},
                  .body = histogram})};

}  // namespace
}  // namespace clgauge
