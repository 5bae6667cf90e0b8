#include <fmt/format.h>

#include <algorithm>

#include "base/containers.hpp"
#include "base/statistics.hpp"
#include "report/review/cells.hpp"
#include "report/review/studies/study.hpp"

namespace clgauge {
namespace {

/// The share of a launch that goes to transfers or to communication.
std::optional<double> moving_share(const Result& result) {
  std::vector<double> shares;
  for (const Round& round : result.rounds) {
    double all = 0;
    double moving = 0;
    for (const auto& [name, seconds] : round.parts) {
      all += seconds;
      if (name == "upload" || name == "download" || name == "communication") moving += seconds;
    }
    if (all > 0) shares.push_back(moving / all);
  }
  return shares.empty() ? std::nullopt : std::optional{median(shares)};
}

/// The fastest plan of FFTW on one thread, for each problem.
std::map<Case, double> serial_speeds(const DeviceRun* cpu) {
  std::map<Case, double> speeds;
  if (cpu == nullptr) return speeds;
  for (const Result* result : measured_of(*cpu, "fft.2d")) {
    if (result->bench_case.variant != "fftw" || !result->bench_case.has("threads", 1)) continue;
    double& best = speeds[cpu->benchmarks.problem_of(result->bench_case)];
    best = std::max(best, result->speed());
  }
  return speeds;
}

Table::Row fft_row(const DeviceRun& device_run, const std::string& way, const Result& result, double serial) {
  Case total = result.bench_case;
  total.params["timing"] = "total";
  const Result* found = find_in(device_run.results, total);
  const Result* with = found != nullptr && found->speed() > 0 ? found : nullptr;
  const auto share = moving_share(with != nullptr ? *with : result);
  const auto& cold_start = result.rounds.front().cold_start;
  return {{way},
          {fmt::format("{}", number(total, "n"))},
          ratio_cell(result.speed() / serial),
          ratio_cell(with != nullptr ? std::optional{with->speed() / serial} : std::nullopt),
          {share ? fmt::format("{:.0f}%", 100 * *share) : ""},
          {cold_start.contains("plan") ? figure(1000 * cold_start.at("plan")) : ""}};
}

}  // namespace

Section fft_study(const RunSet& run_set) {
  Section section{"Study: how much faster than serial FFTW?"};
  Chart chart{.title = "fft.2d without transfers",
              .value_label = "speed-up over FFTW on one thread",
              .x_label = "n",
              .log_x = true,
              .log_value = true};
  std::vector<Table> tables;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    const auto serial = serial_speeds(device_run.cpu);
    std::map<std::string, std::vector<const Result*>> by_way;
    for (const Result* result : measured_of(device_run, "fft.2d")) {
      if (serial.contains(device_run.benchmarks.problem_of(result->bench_case)) &&
          result->bench_case.has("timing", "kernel")) {
        by_way[way_text(device_run, result->bench_case)].push_back(result);
      }
    }
    std::erase_if(by_way, [](const auto& way) { return way.second.size() < 2; });
    if (by_way.empty()) continue;

    Table table{
        .heading =
            {{"variant"}, {"n"}, {"speed-up"}, {"with transfers"}, {"spent moving data"}, {"planning, ms"}},
        .caption = device_run.label,
        .device = device_run.number};
    for (size_t pattern = 0; const auto& [way, results] : by_way) {
      Chart::Series series = series_of(device_run, ": " + way, pattern++);
      for (const Result* result : results) {
        const double mark = serial.at(device_run.benchmarks.problem_of(result->bench_case));
        series.points.push_back(
            {.x = number(result->bench_case, "n"), .y = result->speed() / mark, .quantity = {.unit = "×"}});
        table.rows.push_back(fft_row(device_run, way, *result, mark));
      }
      chart.series.push_back(series);
    }
    const Table::Row best =
        std::ranges::max(table.rows, {}, [](const Table::Row& row) { return row[2].value; });
    std::string text =
        fmt::format("{0} is up to {1} as fast as FFTW on one thread, for a {2} × {2} transform by {3}.",
                    device_run.label, best[2].text, best[1].text, best[0].text);
    if (!best[3].text.empty()) text += " With transfers it is " + best[3].text + " as fast.";
    if (!best[4].text.empty()) text += " Moving data takes " + best[4].text + " of the time.";
    section.say(text, Tint::none, device_run.number);
    tables.push_back(table);
  }
  section.add(chart);
  for (const Table& table : tables) section.add(table);
  add_failures(section, run_set, "fft.2d");
  return section;
}

}  // namespace clgauge
