// Results against what the hardware can do: its measured roofs, and its limits in theory.

#include <fmt/format.h>

#include <algorithm>

#include "report/review/cells.hpp"
#include "report/review/sections.hpp"

namespace clgauge {
namespace {

bool is_bandwidth(const Row& row) {
  return row.bench_case.benchmark == "memory.read" || row.bench_case.benchmark == "memory.copy";
}

bool is_intensity_sweep(const Row& row) { return row.bench_case.benchmark == "roofline.fp32"; }

double intensity_of(const Result& result) { return result.rounds.front().work / result.rounds.front().bytes; }

/// A curve for each size and setting that the sweep of arithmetic intensity was run with. Returns whether
/// there is one.
bool add_sweep(Chart& chart, const DeviceRun& device_run) {
  std::map<Case, std::vector<Chart::Point>> curves;
  for (const auto& [row, result] : device_run.rows) {
    if (!is_intensity_sweep(row) || result->speed() <= 0 || result->rounds.front().bytes <= 0) continue;
    Case rest = row.bench_case;
    rest.params.erase("fmas");
    curves[rest].push_back(point_of(intensity_of(*result), device_run, *result));
  }
  std::erase_if(curves, [](const auto& curve) { return curve.second.size() < 2; });
  for (size_t pattern = 1; const auto& [rest, points] : curves) {
    const std::string which = curves.size() > 1 ? " " + device_run.benchmarks.params_label(rest) : "";
    chart.series.emplace_back(series_of(device_run, ", measured" + which, pattern++)).points = points;
  }
  return !curves.empty();
}

void add_roofline(Section& section, Chart& chart, Table& table, const DeviceRun& device_run) {
  double flops = 0;
  double bytes = 0;
  for (const auto& [row, result] : device_run.rows) {
    if (row.bench_case.benchmark != "fp32.fma" && !is_bandwidth(row)) continue;
    if (device_run.has_failed(row)) {
      section.say(
          fmt::format("{} has no roofline, because {} failed.", device_run.label, row.bench_case.benchmark),
          Tint::bad, device_run.number);
      return;
    }
    double& roof = is_bandwidth(row) ? bytes : flops;
    if (device_run.main_rows.contains(row)) roof = std::max(roof, result->speed());
  }
  if (flops == 0 || bytes == 0) return;

  Chart::Series marks{.colour = device_run.number, .joined = false, .device = device_run.number};
  for (const auto& [row, result] : device_run.rows) {
    if (result->unit != "GFLOP/s" || row.bench_case.has("type", "fp64")) continue;
    Table::Row cells{name_of(device_run),
                     {device_run.benchmarks.label(row.bench_case)},
                     {},
                     cell_of(device_run, result),
                     {}};
    if (device_run.has_failed(row)) table.rows.push_back(cells);
    if (!device_run.main_rows.contains(row) || is_intensity_sweep(row)) continue;
    const Round& round = result->rounds.front();
    if (round.iterations != 0 || round.work <= 0 || round.bytes <= 0 || !round.parts.empty()) continue;
    const double intensity = intensity_of(*result);
    marks.points.push_back(point_of(intensity, device_run, *result));
    marks.points.back().label = row.bench_case.benchmark;
    cells[2] = {figure(intensity)};
    cells[4] = {fmt::format("{:.0f}%", 100 * result->speed() / std::min(flops, intensity * bytes))};
    table.rows.push_back(cells);
  }
  Chart::Series roof = series_of(device_run);
  double lowest = 0.25;
  double highest = 4096;
  for (const Chart::Point& mark : marks.points) {
    lowest = std::min(lowest, mark.x);
    highest = std::max(highest, mark.x);
  }
  roof.points = {{lowest, lowest * bytes}, {flops / bytes, flops}, {highest, flops}};
  for (Chart::Point& point : roof.points) point.quantity.unit = "GFLOP/s";
  chart.series.insert(chart.series.end(), {roof, marks});
}

}  // namespace

Section roofline_section(const RunSet& run_set) {
  Section section{"Roofline"};
  Chart chart{.title = "Roofline, single precision",
              .value_label = "GFLOP/s",
              .x_label = "operations for each byte of input and output",
              .log_x = true,
              .log_value = true};
  Table table{.heading = {{"device"}, {"case"}, {"FLOP/byte"}, {"speed"}, {"of the roof"}},
              .text_columns = 2};
  for (const DeviceRun& device_run : run_set.device_runs()) add_roofline(section, chart, table, device_run);
  if (!chart.series.empty()) {
    section.say(
        "The roofs are the measured memory bandwidth and fp32.fma. Data that stays in a cache can beat them.",
        Tint::dim);
  }
  bool has_sweep = false;
  for (const DeviceRun& device_run : run_set.device_runs()) has_sweep |= add_sweep(chart, device_run);
  if (has_sweep) {
    section.say("A measured curve is roofline.fp32, which streams and computes at once.", Tint::dim);
  }
  section.add(chart);
  section.add(table);
  return section;
}

Section limits_section(const RunSet& run_set) {
  std::set<Row> rows;
  std::vector<const DeviceRun*> with_limits;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    bool has_limits = false;
    for (const auto& [row, result] : device_run.rows) {
      if (!result->limit || !device_run.is_main_or_failed(row)) continue;
      rows.insert(row);
      has_limits = true;
    }
    if (has_limits) with_limits.push_back(&device_run);
  }
  DeviceTable shares(run_set);
  for (const Row& row : rows) {
    const std::string name = run_set.benchmarks().label(row.bench_case);
    for (const DeviceRun* device_run : with_limits) {
      const Result* result = device_run->find(row);
      if (result == nullptr) continue;
      if (is_failure(result->status)) shares.set(name, *device_run, status_cell(result->status));
      const auto share = result->share_of_limit();
      if (!share || !device_run->main_rows.contains(row)) continue;
      shares.set(name, *device_run,
                 {.text = fmt::format("{:.1f}%", 100 * *share),
                  .tint = *share > 1 ? Tint::caution : Tint::none,
                  .value = 100 * *share,
                  .quantity = {"share " + row.key(), "%"}});
    }
  }
  const Table table = shares.table("case");
  Section section{"Share of the hardware's limit"};
  add_chart(section, bars_of(table, "Measured against theoretical", "% of the limit"));
  section.add(table);
  return section;
}

}  // namespace clgauge
