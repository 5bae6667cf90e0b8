// What was measured on: the devices, and one model from driver to driver.

#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/review/sections.hpp"

namespace clgauge {
namespace {

/// For each field, the earliest run that measured it without a failure, or else the earliest that failed.
std::map<std::string, const DeviceRun*> first_runs(const std::vector<const DeviceRun*>& runs) {
  std::map<std::string, const DeviceRun*> firsts;
  for (const DeviceRun* run : runs) {
    for (const Row& row : run->main_rows) {
      if (!run->failure_in(row.field())) firsts.emplace(row.field(), run);
    }
  }
  for (const DeviceRun* run : runs) {
    for (const auto& [field, status] : run->failures) firsts.emplace(field, run);
  }
  return firsts;
}

void add_timeline(Section& section, const std::vector<const DeviceRun*>& runs) {
  const std::string model = fmt::format("{} ({})", runs[0]->device.name, runs[0]->interface());
  Table table{.heading = {{"category"}}, .caption = model};
  Chart chart{
      .title = model + " across drivers", .value_label = "speed, % of the first", .x_label = "driver"};
  for (const DeviceRun* run : runs) {
    const std::string facts =
        join_present({run->device.driver, run->run.label, run->run.started.substr(0, 10)}, ", ");
    table.heading.push_back({.text = facts, .device = run->number});
    chart.x_names.push_back(run->device.driver);
    // In the chart, such a line only ends.
    for (const auto& [field, status] : run->failures) {
      section.say(fmt::format("On {} with driver {}, a case of {} failed.", model, run->device.driver, field),
                  Tint::bad, run->number);
    }
  }
  for (const auto& [field, first] : first_runs(runs)) {
    Table::Row& row = table.rows.emplace_back(Table::Row{{field}});
    Chart::Series& series =
        chart.series.emplace_back(Chart::Series{field, chart.series.size(), chart.series.size() / 12});
    const auto all_cases = static_cast<size_t>(std::ranges::count(first->main_rows, field, &Row::field));
    for (size_t i = 0; i < runs.size(); ++i) {
      const SpeedRatio ratio = speed_ratios(*runs[i], *first)[field];
      Table::Cell cell = ratio_cell(ratio, all_cases);
      if (const auto value = ratio.value()) {
        cell = {fmt::format("{:+.1f}%", 100 * *value - 100), *value < 0.97 ? Tint::bad : Tint::none,
                cell.aside};
        series.points.push_back({.x = static_cast<double>(i), .y = 100 * *value, .quantity = {.unit = "%"}});
      }
      row.push_back(cell);
    }
  }
  add_chart(section, chart);
  section.add(table);
}

}  // namespace

Section timeline_section(const RunSet& run_set) {
  // Each backend of a model has a line of its own; the host's CPU is beside the point.
  std::map<std::pair<std::string, std::string>, std::vector<const DeviceRun*>> by_model;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    if (device_run.device.is_host() || device_run.only_studied()) continue;
    by_model[{device_run.device.name, device_run.interface()}].push_back(&device_run);
  }
  Section section{"Across drivers"};
  for (auto& [model, runs] : by_model) {
    const auto [oldest, newest] =
        std::ranges::minmax(runs, {}, [](const DeviceRun* run) { return run->device.driver; });
    if (oldest->device.driver == newest->device.driver) continue;
    std::ranges::stable_sort(runs, [](const DeviceRun* a, const DeviceRun* b) { return a->ran_before(*b); });
    add_timeline(section, runs);
  }
  if (!section.blocks.empty()) {
    section.say(
        "A change is against the first run that measured the category without a failure. A mark such as "
        "3/9 says that it rests on that many of that run's cases.",
        Tint::dim);
  }
  return section;
}

Section devices_section(const RunSet& run_set) {
  Table table{.heading = {{"key"}, {"device"}, {"driver"}}, .text_columns = 3};
  for (const DeviceRun& device_run : run_set.device_runs()) {
    const DeviceInfo& device = device_run.device;
    const RunInfo& run = device_run.run;
    table.remarks[table.rows.size()] = {join_present(
        {device.id, device.architecture, counted(device.compute_units, "compute unit"),
         device.clock_mhz > 0 ? fmt::format("{} MHz", device.clock_mhz) : "",
         fmt::format("{:.1f} GiB", static_cast<double>(device.memory_bytes) / (1 << 30)), device.platform,
         run.host.empty() ? "" : "host " + run.host, run.os, run.suite + " on " + run.started.substr(0, 10),
         "clgauge " + run.tool_version, tags_text(run)},
        ", ")};
    table.rows.push_back(
        {{.text = device_run.key, .device = device_run.number}, {device_run.label}, {device.driver}});
  }
  Section section{"Devices"};
  section.add(table);
  return section;
}

}  // namespace clgauge
