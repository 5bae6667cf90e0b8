#include "cpu_ref/irregular/sort.h"

#include "bench/host_scratch.hpp"
#include "bench/irregular/look_back.hpp"
#include "bench/parameters.hpp"
#include "bench/persistent_groups.hpp"
#include "bench/register_file.hpp"

namespace clgauge {
namespace {

constexpr size_t digits = 256;
constexpr size_t passes = 4;

/// Without values, `values` is the array of keys again, which the kernels then ignore.
struct Pairs {
  Buffer<uint32_t> keys;
  Buffer<uint32_t> values;
};

bool has_values(const Run& run) { return run.bench_case().has("values", "yes"); }

Buffer<uint32_t> declare_keys(Run& run, size_t n) {
  const auto kind = run.axis<std::string>("keys");
  if (kind == "random") return run.random<uint32_t>("keys", n);
  return run.input<uint32_t>("keys", n, [=, random = run.randomness("keys")](uint32_t* keys) {
    const bool sorted = kind == "sorted";
    const size_t distinct = kind == "few" ? 16 : 1;
#pragma omp parallel for schedule(static)
    for (size_t i = 0; i < n; ++i) {
      // Each sorted key occurs twice, so that an unstable sort shows.
      keys[i] = static_cast<uint32_t>(sorted ? (uint64_t{i / 2 * 2} << 32) / n
                                             : random.bits(random.bits(distinct + i) % distinct));
    }
  });
}

struct Tiling {
  size_t group, items;

  size_t tile() const { return group * items; }
  /// The entries, nine rows of counters, two words for each digit, the ticket, and the scan.
  size_t local_bytes() const {
    return (tile() + 9 * group + 2 * digits + 1) * sizeof(uint32_t) + scan_space_bytes(group);
  }
};

/// A larger tile writes longer runs of keys, so it takes what the registers and the local memory allow.
Tiling declare_tiling(Run& run, size_t n) {
  const DeviceInfo& device = run.device();
  const size_t most_items = has_values(run) ? 35 : 31;
  Tiling tiling{256, has_large_register_file(device) ? most_items : 15};
  const auto is_too_large = [&] { return tiling.local_bytes() > device.local_memory_bytes; };
  while (is_too_large() && tiling.group > 1) tiling.group /= 2;
  tiling.group = run.group_size(tiling.group);
  while (is_too_large() && tiling.items > 1) tiling.items -= 2;
  if (device.is_cpu()) {
    run.alternatives({"GROUP", "ITEMS"}, {{256, 60}, {128, 60}, {64, 60}});
  } else if (has_large_register_file(device)) {
    run.alternatives({"ITEMS"}, {{has_values(run) ? size_t{19} : size_t{23}}});
  }
  // Each tile looks back for all 256 digits, so a small input gets only one for each compute unit.
  const size_t items_in_wave = device.compute_units * tiling.group;
  tiling.items = run.parameter("ITEMS", items_in_whole_waves(n, items_in_wave, 11, tiling.items));

  require_at_most("ITEMS", tiling.items, 64);
  require_at_most("GROUP x ITEMS", tiling.tile(), 65535);
  run.require_local(tiling.local_bytes());
  // Beside each entry, an item may keep its rank and some addresses.
  require_private_memory("GROUP and ITEMS", tiling.tile() * 40);
  return tiling;
}

/// The launch of cl/irregular/sort_histograms.cl.
Launch count_digits(Run& run, const Buffer<uint32_t>& histograms, const Buffer<uint32_t>& keys,
                    size_t group) {
  const DeviceInfo& device = run.device();
  if (device.is_cpu()) group = 1;
  const size_t unroll = run.parameter("UNROLL", 4);
  require_at_most("UNROLL", unroll, 32);
  require_private_memory("GROUP and UNROLL", group * unroll * 16);
  run.require_local(passes * digits * sizeof(uint32_t));
  const auto tickets = run.state("tickets", 1);
  const size_t steps = keys.size() / 4 / unroll;
  constexpr size_t longest_loop = 8192;  // rusticl stops a work-item after about 65,535 iterations.
  const Grid grid = persistent_grid(
      device, steps, group, std::max<size_t>(4, steps / (device.compute_units * group * longest_loop)));
  const auto& kernel = run.kernel("irregular/sort_histograms.cl", "count_digits",
                                  {stretches(device), {"GROUP", std::to_string(group)}});
  return [=, &kernel](Queue& q) {
    q.launch(kernel, grid, histograms, tickets, keys, static_cast<uint32_t>(keys.size()));
  };
}

void measure_passes(Run& run, const Pairs& sorted, const Pairs& unsorted) {
  const DeviceInfo& device = run.device();
  const auto n = run.axis<uint32_t>("n");
  const Tiling tiling = declare_tiling(run, n);
  const size_t tiles = divide_up(n, tiling.tile());
  require_at_most("256 x n / (GROUP x ITEMS)", digits * tiles, size_t{1} << 31);
  const size_t window = device.is_cpu() ? 1 : 4;
  require_at_most("WINDOW", run.parameter("WINDOW", window), 32);
  const auto spare_keys = run.scratch<uint32_t>("spare_keys", n);
  const Pairs spare{spare_keys, has_values(run) ? run.scratch<uint32_t>("spare_values", n) : spare_keys};
  const auto histograms = run.state("histograms", 2 * passes * digits);
  const auto state = declare_look_back(run, tiles, digits);

  const Launch make_histograms = count_digits(run, histograms, unsorted.keys, tiling.group);
  const Defines defines{{"VALUES", has_values(run) ? "1" : "0"}, {"ATOMICS", device.is_cpu() ? "0" : "1"}};
  const auto& sweep = run.kernel("irregular/sort.cl", "sweep", with_narrow_sub_groups(defines, device));
  const Grid grid{tiles * tiling.group, tiling.group};
  run.measure(Work{n}, [&](Queue& q) {
    const auto pass = [&](const Pairs& to, const Pairs& from, uint32_t shift) {
      q.launch(sweep, grid, to.keys, to.values, from.keys, from.values, histograms, state, n, shift);
    };
    make_histograms(q);
    pass(spare, unsorted, 0);
    pass(sorted, spare, 8);
    pass(spare, sorted, 16);
    pass(sorted, spare, 24);
  });
}

/// `cpu:0` times what makes the first output, so the values are sorted with the keys, and kept for their
/// turn.
void expect_sorted(Run& run, const Pairs& sorted, const Pairs& unsorted) {
  const size_t n = sorted.keys.size();
  HostScratch<uint32_t> spare_keys(n);
  HostScratch<uint32_t> spare_values(has_values(run) ? n : 0);
  HostScratch<uint32_t> sorted_values(has_values(run) ? n : 0);
  bool has_sorted = false;
  const auto sort_keys = [&](uint32_t* want) {
    ref_sort({want, sorted_values.data()}, {spare_keys.data(), spare_values.data()}, unsorted.keys.host(),
             has_values(run) ? unsorted.values.host() : nullptr, n);
    has_sorted = true;
  };
  run.expect(sorted.keys, exact, Reference<uint32_t>{.oracle = sort_keys, .shared = true});
  if (!has_values(run)) return;
  const auto sort_values = [&](uint32_t* want) {
    if (!has_sorted) sort_keys(want);
    std::copy_n(sorted_values.data(), n, want);
  };
  run.expect(sorted.values, exact, Reference<uint32_t>{.oracle = sort_values, .shared = true});
}

void sort(Run& run) {
  const auto n = run.axis<size_t>("n");
  const auto keys = declare_keys(run, n);
  const Pairs unsorted{keys, has_values(run) ? run.random<uint32_t>("values", n) : keys};
  const auto sorted_keys = run.output<uint32_t>("sorted_keys", n);
  const Pairs sorted{sorted_keys, has_values(run) ? run.output<uint32_t>("sorted_values", n) : sorted_keys};
  if (run.uses_kernels()) {
    measure_passes(run, sorted, unsorted);
  } else {
    run.measure(Work{n});
  }
  expect_sorted(run, sorted, unsorted);
}

const Registration registration{
    {.id = "irregular.sort",
     .summary = "A stable radix sort of n 32-bit keys, alone or with values",
     .unit = {"Gkey/s", 1e9, true},
     .axes = {Axis::choice("values", {"no", "yes"}), Axis::count("n", 1 << 26, {1, 1LL << 31}),
              Axis::choice("keys", {"random", "sorted", "few", "equal"}).quiet()},
     .variants = {Variant::library("cub", "cuda")},
     .smoke = {"n=1801 values=no,yes"},
     .quick = {"n=1048576 values=no,yes"},
     .standard = {"values=no,yes"},
     .full = {"n=65536..16777216*4", "keys=sorted,few,equal"},
     .body = sort}};

}  // namespace
}  // namespace clgauge
