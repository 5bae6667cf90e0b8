#include "core/run.hpp"

extern "C" void ref_pass_round(uint32_t* values, const uint32_t* starts, size_t items, size_t passes);

namespace clgauge {
namespace {

constexpr size_t passes = 4;

void barrier(Run& run) {
  const auto group = run.axis<size_t>("group_size");
  if (group > run.device().max_group_size) throw GroupTooLarge(group, run.device().max_group_size);
  const auto starts = run.random<uint32_t>("starts", group);
  const auto ends = run.output<uint32_t>("ends", group);
  const auto& kernel = run.kernel("local/barrier.cl", "pass_round",
                                  {{"GROUP", std::to_string(group)}, {"PASSES", std::to_string(passes)}});
  const auto& iterations = run.iterations(16000);
  run.measure(Work{passes}, [&](Queue& q) { q.launch(kernel, {group, group}, ends, starts, iterations); });
  run.expect(ends, exact,
             [&](uint32_t* want) { ref_pass_round(want, starts.host(), group, passes * iterations.count); });
}

const Registration registration{{.id = "local.barrier",
                                 .summary = "Time for one work-group to exchange values across a barrier",
                                 .unit = units::nanoseconds,
                                 .axes = {Axis::count("group_size", 256, {2, 4096})},
                                 .has_reference = false,
                                 .smoke = {"group_size=29"},
                                 .full = {"group_size=32..1024*2"},
                                 .body = barrier}};

}  // namespace
}  // namespace clgauge
