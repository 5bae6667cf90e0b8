#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/review/sections.hpp"
#include "results/readings.hpp"

namespace clgauge {
namespace {

Table::Row load_row(const DeviceRun& device_run, const Result& result) {
  const auto telemetry = median_telemetry(result);
  const auto reading = [&](const std::string& name) {
    return telemetry.contains(name) ? fmt::format("{:.0f}", telemetry.at(name)) : "";
  };
  Table::Cell burst = cell_of(device_run, &result);
  burst.aside.clear();
  Table::Cell sustained;
  if (const auto value = sustained_value(result)) {
    sustained = {.text = figure(*value), .value = value, .quantity = burst.quantity, .unit = burst.unit};
    sustained.quantity.key += " sustained";
  }
  const std::string lanes = reading("pcie_lanes");
  return {{device_run.benchmarks.label(result.bench_case)},
          {join(result.throttled(), ", "), Tint::caution},
          burst,
          sustained,
          {efficiency_text(result)},
          {reading("clock_mhz")},
          {reading("power_watts")},
          {reading("temperature_c")},
          {lanes.empty() ? "" : reading("pcie_generation") + ".0 x" + lanes}};
}

Chart::Point point_at(const Period& period, double value) {
  return {.x = std::round(10 * period.end_seconds) / 10, .y = value};
}

/// A curve for each device, over all the loads of its check.
Chart reading_chart(const RunSet& run_set, const std::string& reading, std::string title, std::string unit) {
  Chart chart{.title = std::move(title), .value_label = std::move(unit), .x_label = "seconds"};
  for (const DeviceRun& device_run : run_set.device_runs()) {
    auto& points = chart.series.emplace_back(series_of(device_run)).points;
    for (const auto& [bench_case, result] : device_run.results) {
      for (const Period& period : result.series) {
        if (period.telemetry.contains(reading))
          points.push_back(point_at(period, period.telemetry.at(reading)));
      }
    }
    std::ranges::sort(points, {}, &Chart::Point::x);
  }
  return chart;
}

/// By the label of the case.
std::map<std::string, Chart> speed_charts(const RunSet& run_set) {
  std::map<std::string, Chart> charts;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    for (const auto& [bench_case, result] : device_run.results) {
      if (result.series.size() < 2) continue;
      const std::string label = device_run.benchmarks.label(bench_case);
      const Chart empty{.title = label + " over time", .value_label = result.unit, .x_label = "seconds"};
      auto& points =
          charts.try_emplace(label, empty).first->second.series.emplace_back(series_of(device_run)).points;
      for (const Period& period : result.series) points.push_back(point_at(period, period.value));
    }
  }
  return charts;
}

Table coverage_table(const RunSet& run_set) {
  Table table{.heading = {{"device"}, {"MiB tested"}, {"MiB asked for"}, {"passes"}, {"wrong words"}}};
  for (const DeviceRun& device_run : run_set.device_runs()) {
    for (const auto& [bench_case, result] : device_run.results) {
      if (!result.memory) continue;
      const MemoryCoverage& memory = *result.memory;
      table.rows.push_back(
          {name_of(device_run),
           {std::to_string(memory.tested_bytes >> 20), memory.shortfall.empty() ? Tint::none : Tint::caution},
           {std::to_string(memory.wanted_bytes >> 20)},
           {std::to_string(memory.passes)},
           {std::to_string(memory.errors), memory.errors == 0 ? Tint::none : Tint::bad}});
    }
  }
  return table;
}

}  // namespace

Section load_section(const RunSet& run_set) {
  Section section{"Under load"};
  for (const DeviceRun& device_run : run_set.device_runs()) {
    Table table{.heading = {{"case"},
                            {"throttled by"},
                            {device_run.run.kind == SuiteKind::check ? "median" : "burst"},
                            {"sustained"},
                            {"work per joule"},
                            {"MHz"},
                            {"W"},
                            {"°C"},
                            {"PCIe"}},
                .text_columns = 2,
                .caption = device_run.label,
                .device = device_run.number};
    for (const auto& [bench_case, result] : device_run.results) {
      if (!result.value() || (!result.rounds.front().sustained && result.throttled().empty())) continue;
      table.rows.push_back(load_row(device_run, result));
    }
    // Only --sustain fills some columns, and only some vendors' sensors fill others.
    table.drop_empty_columns();
    section.add(table);
  }
  return section;
}

Section health_section(const RunSet& run_set) {
  Section section{"Health check"};
  section.add(coverage_table(run_set));
  for (auto& [label, chart] : speed_charts(run_set)) add_chart(section, std::move(chart));
  add_chart(section, reading_chart(run_set, "clock_mhz", "Clock over time", "MHz"));
  add_chart(section, reading_chart(run_set, "power_watts", "Power over time", "W"));
  add_chart(section, reading_chart(run_set, "temperature_c", "Temperature over time", "°C"));
  return section;
}

}  // namespace clgauge
