// local.bandwidth and local.conflict: the same reads, over the size of an element and over their stride.

#include "cpu_ref/local/read.h"

#include <algorithm>

#include "bench/parameters.hpp"
#include "core/run.hpp"

namespace clgauge {
namespace {

void read_local(Run& run, size_t element_bytes, size_t stride) {
  const size_t group = run.group_size();
  const size_t lane_bytes = std::min<size_t>(element_bytes, 4);
  // Wide elements get fewer loads, whose results would otherwise crowd the registers.
  const size_t width = element_bytes / lane_bytes;
  if (run.device().is_cpu()) run.alternatives({"LOADS"}, {{divide_up(16, width)}});
  RefLocalReads reads{lane_bytes, width, stride, group, run.parameter("LOADS", 64 / width), 3, 16};
  require_at_most("LOADS", reads.loads, 4096);
  const auto elements = [&] {
    return (reads.span - 1) * stride + (reads.loads - 1) * reads.gap + reads.shifts;
  };
  // A table of 16 KiB still lets several groups share a compute unit.
  const size_t available_bytes = std::min<size_t>(run.device().local_memory_bytes, 16 << 10);
  while (elements() * element_bytes > available_bytes && reads.span % 2 == 0) reads.span /= 2;
  run.require_local(elements() * element_bytes);
  Run::require(
      reads.loads <= 64 / width || reads.span >= std::min<size_t>(group, 32),
      "so many LOADS leave the table no room for the stride, and neighbouring items would read alike");

  const size_t items = run.device().compute_units * group * (run.device().is_cpu() ? 8 : 32);
  const auto table = run.random<uint8_t>("table", elements() * element_bytes);
  const auto sums = run.output<uint32_t>("sums", items);
  Defines defines{{"LANE", kernel_type({'u', lane_bytes})}};
  for (const auto& [name, value] : {std::pair{"WIDTH", width},
                                    {"STRIDE", stride},
                                    {"SPAN", reads.span},
                                    {"GAP", reads.gap},
                                    {"SHIFTS", reads.shifts},
                                    {"TABLE", elements()}}) {
    defines[name] = std::to_string(value);
  }
  const auto& kernel = run.kernel("local/read.cl", "read_local", defines);
  // rusticl does not unroll the loads, and ends all loops after 65,535 iterations.
  const auto& iterations = run.iterations(60000 / (reads.loads + 1));
  run.bounded_by(Peak::local);
  run.measure(Work{items * reads.loads * element_bytes},
              [&](Queue& q) { q.launch(kernel, {items, group}, sums, table, iterations); });
  run.expect(
      sums, exact,
      Reference<uint32_t>{
          .oracle = [&](uint32_t* want) { ref_local_reads(want, table.host(), reads, iterations.count); },
          .period = reads.span});
}

const Registration bandwidth{{.id = "local.bandwidth",
                              .summary = "Read bandwidth of local memory, by the bytes in one element",
                              .unit = units::gigabytes,
                              .axes = {Axis::choice("type", {4, 1, 2, 8, 16})},
                              .has_reference = false,
                              .smoke = {"type=1,16"},
                              .standard = {"type=4,16"},
                              .full = {"type=1,2,8"},
                              .body = [](Run& run) { read_local(run, run.axis<size_t>("type"), 1); }}};

const Registration conflict{
    {.id = "local.conflict",
     .summary = "Read bandwidth of local memory when neighbouring items are `stride` words apart",
     .unit = units::gigabytes,
     .axes = {Axis::count("stride", 2, {1, 65})},
     .has_reference = false,
     .usual_share = 0,
     .smoke = {"stride=33"},
     .quick = {"stride=32"},
     .standard = {"stride=1,2,32"},
     .full = {"stride=1..33"},
     .body = [](Run& run) { read_local(run, 4, run.axis<size_t>("stride")); }}};

}  // namespace
}  // namespace clgauge
