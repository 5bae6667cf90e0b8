// Softmax and RMS normalisation. Rows are padded to whole vectors of 8 halves, with a value that has no
// effect.

#include <bit>

#include "bench/ai/halves.hpp"
#include "bench/parameters.hpp"
#include "bench/register_file.hpp"
#include "cpu_ref/ai/ai.h"

namespace clgauge {
namespace {

constexpr float rms_epsilon = 1e-5F;

struct Rows {
  explicit Rows(Run& run)
      : count(run.axis<uint32_t>("rows")),
        columns(run.axis<uint32_t>("columns")),
        stride(divide_up(columns, 8) * 8) {}

  uint32_t count;
  uint32_t columns;
  size_t stride;
};

/// Declares SPLITS. A split costs a second launch, which is worth it only for long rows that would leave most
/// compute units idle.
size_t declare_splits(Run& run, const Rows& rows) {
  constexpr size_t shortest_split = 4096;
  constexpr size_t longest_whole_row = 32768;
  const size_t to_fill = std::min(2 * run.device().compute_units / rows.count, rows.stride / shortest_split);
  const bool may_pay = to_fill >= 4 && !run.device().is_cpu();
  if (may_pay) run.alternatives({"SPLITS"}, {{1}, {to_fill}});
  return run.parameter("SPLITS", may_pay && rows.stride > longest_whole_row ? to_fill : 1);
}

void measure_rows(Run& run, const Rows& rows, bool is_softmax, const Buffer<Fp16>& y, const Buffer<Fp16>& x,
                  const Buffer<Fp16>& gains) {
  const DeviceInfo& device = run.device();
  const size_t splits = declare_splits(run, rows);
  const size_t vectors = divide_up(rows.stride / 8, splits);
  // A team that holds all of its row in registers reads it only once.
  const size_t most_unrolled = has_large_register_file(device) ? 4 : 2;
  const size_t wanted_team = std::max<size_t>(std::bit_ceil(divide_up(vectors, most_unrolled)), 4);
  // A compute unit may hold only one of the largest groups, whose exponentials then overlap with no loads.
  const size_t largest_group = is_softmax && wanted_team == 1024 ? 512 : 1024;
  const size_t group =
      run.group_size(device.is_cpu() ? 16 : std::clamp<size_t>(wanted_team, 128, largest_group));
  if (wanted_team >= 1024 && !device.is_cpu()) run.alternatives({"GROUP"}, {{512}, {1024}});
  if (device.is_cpu()) run.alternatives({"GROUP", "UNROLL"}, {{2, 1}, {32, 1}});
  const size_t team = group % wanted_team == 0 && splits <= wanted_team ? wanted_team : group;
  // As few steps as may be, with as little padding as they allow.
  const auto unroll_within = [&](size_t most) {
    return divide_up(vectors, team * divide_up(vectors, team * most));
  };
  const size_t unroll = run.parameter("UNROLL", unroll_within(most_unrolled));
  if (!device.is_cpu() && vectors > team * most_unrolled)
    run.alternatives({"UNROLL"}, {{unroll_within(2 * most_unrolled)}});
  const auto steps = static_cast<uint32_t>(divide_up(vectors, team * unroll));
  require_at_most("UNROLL", unroll, 16);
  Run::require(splits <= team, "SPLITS must be at most GROUP");
  // An item adds its steps in one chain.
  Run::require(steps <= 256,
               "GROUP x UNROLL is too small for these columns: rounding errors would exceed the tolerance");
  require_private_memory("GROUP and UNROLL", group * unroll * 64);
  run.require_local((group + group / team * std::min<size_t>(team, 32)) * sizeof(float));

  const auto of_splits = run.scratch<float>("statistics", splits > 1 ? rows.count * splits * 2 : 2);
  const Defines defines{{"SOFTMAX", is_softmax ? "1" : "0"}, {"TEAM", std::to_string(team)}};
  const auto& normalise = run.kernel("ai/rows.cl", "normalise", defines);
  const Kernel* gather = splits > 1 ? &run.kernel("ai/rows.cl", "gather", defines) : nullptr;
  const Grid grid{{rows.count * team, splits}, {group, 1}};
  run.defeat_caches();
  run.bounded_by(Peak::memory);
  run.measure(Work{(size_t{4} * rows.count + (is_softmax ? 0 : 2)) * rows.columns}, [&](Queue& q) {
    if (gather != nullptr) q.launch(*gather, grid, of_splits, x, rows.count, rows.columns, steps);
    q.launch(normalise, grid, y, x, gains, of_splits, rows.count, rows.columns, steps, rms_epsilon);
  });
}

void softmax(Run& run) {
  const Rows rows(run);
  constexpr double lowest_half = -65504;
  const auto x = padded_rows(run, "x", rows.count, rows.columns, rows.stride, {-3, 3}, lowest_half);
  const auto y = run.output<Fp16>("y", {rows.count, rows.stride});
  measure_rows(run, rows, true, y, x, x);
  const auto oracle = [&](Fp16* want) {
    ref_softmax(bits_of(want), bits_of(x), rows.count, rows.columns, rows.stride);
  };
  run.expect(y, rounded_half, Reference<Fp16>{.oracle = oracle, .shared = true});
}

void rmsnorm(Run& run) {
  const Rows rows(run);
  const auto x = padded_rows(run, "x", rows.count, rows.columns, rows.stride, {-3, 3});
  const auto gains = padded_rows(run, "gains", 1, rows.columns, rows.stride, {0.5, 1.5});
  const auto y = run.output<Fp16>("y", {rows.count, rows.stride});
  measure_rows(run, rows, false, y, x, gains);
  const auto oracle = [&](Fp16* want) {
    ref_rmsnorm(bits_of(want), bits_of(x), bits_of(gains), rows.count, rows.columns, rows.stride,
                rms_epsilon);
  };
  run.expect(y, rounded_half, Reference<Fp16>{.oracle = oracle, .shared = true});
}

Registration over_rows(const std::string& id, const std::string& what, void (*body)(Run&)) {
  return Registration{
      {.id = id,
       .summary = what + " of each row of an fp16 matrix",
       .unit = units::gigabytes,
       .axes = {Axis::count("rows", 16384, {1, 1 << 20}), Axis::count("columns", 8192, {1, 1 << 18})},
       .has_reference = false,
       .smoke = {"rows=5 columns=299"},
       .quick = {"rows=128 columns=2048"},
       .full = {"columns=1024..4096*2"},
       .body = body}};
}

[[maybe_unused]] const std::array registrations{over_rows("ai.softmax", "The softmax", softmax),
                                                over_rows("ai.rmsnorm", "RMS normalisation", rmsnorm)};

}  // namespace
}  // namespace clgauge
