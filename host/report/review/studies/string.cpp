#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/review/studies/study.hpp"

namespace clgauge {
namespace {

/// `searching 500MB from host memory for 16 keywords`.
std::string task_text(const DeviceRun& device_run, const Case& bench_case) {
  std::string text = "searching " + bytes_text(static_cast<int64_t>(number(bench_case, "bytes")));
  if (const auto keywords = static_cast<size_t>(number(bench_case, "patterns")); keywords > 1) {
    text += " for " + counted(keywords, "keyword");
  }
  if (device_run.device.is_host()) return text;
  if (bench_case.benchmark == "string.hybrid") return text + " together with the CPU";
  return text + (bench_case.benchmark == "string.stream" ? " from host memory" : " in device memory");
}

/// `results` are the settings of one way, from the fastest down.
std::string best_settings_text(const DeviceRun& device_run, const std::vector<const Result*>& results) {
  const Result& best = *results.front();
  // A setting that never varied is no part of the answer.
  Case fixed = best.bench_case;
  std::erase_if(fixed.params, [&](const auto& param) {
    return std::ranges::any_of(
        results, [&](const Result* other) { return !other->bench_case.has(param.first, param.second); });
  });
  std::vector<std::string> level;
  for (const Result* other : std::span{results}.subspan(1)) {
    if (point_of(0, device_run, *other).high >= point_of(0, device_run, best).low) {
      level.push_back(settings_text(device_run, other->bench_case, best.bench_case));
    }
  }
  const std::string noise = best.rounds.size() < 2 ? "One round does not show the noise."
                            : level.empty()        ? "No other setting is within its noise."
                            : level.size() == 1
                                ? "With " + level[0] + " it is as fast, within the noise."
                                : fmt::format("{} of the {} other settings are within its noise.",
                                              level.size(), results.size() - 1);
  return fmt::format("On {}, {} is fastest with {}: {}, or {} ms. {}", device_run.label,
                     task_text(device_run, best.bench_case),
                     settings_text(device_run, best.bench_case, fixed), scaled_text(best.speed(), best.unit),
                     figure(number(best.bench_case, "bytes") / best.speed() / 1e6), noise);
}

}  // namespace

Section string_study(const RunSet& run_set) {
  Section section{"Study: how should a text search be split?"};
  DeviceTable bests(run_set);
  for (const DeviceRun& device_run : run_set.device_runs()) {
    std::map<Case, std::vector<const Result*>> by_way;
    for (const Result* result : measured_of(device_run, "string.")) {
      by_way[device_run.benchmarks.without_settings(result->bench_case)].push_back(result);
    }
    for (auto& [way, results] : by_way) {
      if (results.size() < 2) continue;
      std::ranges::stable_sort(results, std::greater{}, &Result::speed);
      section.say(best_settings_text(device_run, results), Tint::none, device_run.number);
      const std::string name = device_run.benchmarks.label(way);
      Table::Cell cell = cell_of(device_run, results.front());
      cell.quantity.key = "best " + name;
      bests.set(name, device_run, cell);
    }
  }
  const Table table = bests.table("at its best setting, GB/s");
  Chart chart = bars_of(table, "Text search at the best setting of each way", "GB/s");
  chart.log_value = true;
  add_chart(section, chart);
  section.add(table);
  add_failures(section, run_set, "string.");
  return section;
}

}  // namespace clgauge
