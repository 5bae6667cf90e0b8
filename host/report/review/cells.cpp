#include "report/review/cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "report/summary.hpp"
#include "results/readings.hpp"

namespace clgauge {
namespace {

Quantity quantity_of(const DeviceRun& device_run, const Result& result) {
  return {device_run.rows_by_result.at(&result).key(), result.unit, result.higher_is_better};
}

}  // namespace

Table::Cell heading_of(const DeviceRun& device_run) {
  return {.text = device_run.label, .aside = device_run.key, .device = device_run.number};
}

Table::Cell name_of(const DeviceRun& device_run) {
  return {.text = device_run.label, .device = device_run.number};
}

Table::Cell status_cell(Status status) { return {std::string(to_string(status)), tint_of(status)}; }

Table::Cell cell_of(const DeviceRun& device_run, const Result* result) {
  if (result == nullptr) return {};
  const auto value = result->value();
  if (!value) return status_cell(result->status);
  std::string aside = noise_text(*result);
  if (!result->throttled().empty()) aside += " throttled";
  if (result->disturbed) aside += " disturbed";
  return {.text = figure(*value),
          .aside = trimmed(aside),
          .value = value,
          .quantity = quantity_of(device_run, *result),
          .interval = result->interval(),
          .unit = ScaledUnit{result->unit}};
}

Chart::Point point_of(double x, const DeviceRun& device_run, const Result& result) {
  const auto interval = result.interval().value_or(std::array<double, 2>{});
  return {x, result.value().value_or(0), interval[0], interval[1], "", quantity_of(device_run, result)};
}

Table::Cell score_cell(const Scores& scores, const std::string& name, bool is_summary) {
  const auto& some = is_summary ? scores.summaries : scores.of_fields;
  const Score score = some.contains(name) ? some.at(name) : Score{};
  if (score.withheld == Withheld::failure) return {"withheld", Tint::bad};
  const std::string part =
      score.cases < score.reference_cases ? fmt::format("{}/{}", score.cases, score.reference_cases) : "";
  if (score.withheld == Withheld::too_few_cases) return {"withheld", Tint::caution, part};
  if (!score.value) return {};
  return {.text = *score.value >= 99.95 ? fmt::format("{:.0f}", *score.value)
                                        : fmt::format("{:#.3g}", *score.value),
          .aside = part,
          .value = score.value,
          .quantity = {fmt::format("score {} {} {} {:x}", scores.suite, is_summary, name, score.cases_hash)}};
}

Chart::Series series_of(const DeviceRun& device_run, const std::string& suffix, size_t pattern) {
  return {.name = device_run.label + suffix,
          .colour = device_run.number,
          .pattern = pattern,
          .device = device_run.number};
}

std::string times_text(double ratio) {
  return ratio < 0.1 ? fmt::format("{:#.2g}×", ratio)
                     : fmt::format("{:.{}f}×", ratio,
                                   ratio < 9.995   ? 2
                                   : ratio < 99.95 ? 1
                                                   : 0);
}

Table::Cell ratio_cell(std::optional<double> ratio) {
  return ratio ? Table::Cell{.text = times_text(*ratio), .value = ratio, .quantity = {.unit = "×"}}
               : Table::Cell{};
}

Table::Cell ratio_cell(const SpeedRatio& ratio, size_t all_cases) {
  if (ratio.failure) return status_cell(*ratio.failure);
  Table::Cell cell = ratio_cell(ratio.value());
  if (cell.value && ratio.mean.cases() < all_cases)
    cell.aside = fmt::format("{}/{}", ratio.mean.cases(), all_cases);
  return cell;
}

std::string efficiency_text(const Result& result) {
  const auto work = work_per_joule(result);
  if (!work || !result.unit.ends_with("/s")) return "";
  return scaled_text(*work / (result.unit.starts_with('G') ? 1e9 : 1),
                     result.unit.substr(0, result.unit.size() - 1) + "J");
}

std::string case_details(const BenchmarkTable& benchmarks, const Case& bench_case) {
  const std::string label = benchmarks.label(bench_case);
  return trimmed(label.substr(std::min(label.size(), printable(bench_case.benchmark).size())));
}

std::string kernel_text(const Case& bench_case) {
  static const std::map<std::string, std::string> libraries{
      {"clblast", "CLBlast"}, {"clfft", "clFFT"},       {"cub", "CUB"},   {"cublas", "cuBLAS"},
      {"cufft", "cuFFT"},     {"cusparse", "cuSPARSE"}, {"fftw", "FFTW"}, {"npp", "NPP"},
      {"openssl", "OpenSSL"}, {"vkfft", "VkFFT"}};
  const std::string& variant = bench_case.variant;
  if (variant == "portable") return "plain OpenCL";
  if (variant == "reference") return "plain C";
  if (variant == "intrinsic") return bench_case.category() == "int8" ? "dot instruction" : "tensor cores";
  return libraries.contains(variant) ? libraries.at(variant) : variant;
}

std::string tags_text(const RunInfo& run) {
  return join(run.tags, ", ", [](const auto& tag) { return tag.first + "=" + tag.second; });
}

void DeviceTable::set(const std::string& row, const DeviceRun& device_run, Table::Cell cell) {
  if (cell.text.empty()) return;
  if (!rows_.contains(row)) names_.push_back(row);
  rows_[row][device_run.number] = std::move(cell);
  columns_.insert(device_run.number);
}

Table DeviceTable::table(const std::string& corner) const {
  Table table{.heading = {{corner}}};
  for (const size_t number : columns_) table.heading.push_back(heading_of(run_set_->device_runs()[number]));
  for (const std::string& name : names_) {
    const auto& cells = rows_.at(name);
    Table::Row& row = table.rows.emplace_back(Table::Row{{name}});
    for (const size_t number : columns_)
      row.push_back(cells.contains(number) ? cells.at(number) : Table::Cell{});
  }
  return table;
}

Chart bars_of(const Table& table, std::string title, std::string value_label) {
  Chart chart{.title = std::move(title), .value_label = std::move(value_label)};
  for (const Table::Row& row : table.rows) chart.rows.push_back(row[0].text);
  for (size_t column = table.text_columns; column < table.heading.size(); ++column) {
    const Table::Cell& heading = table.heading[column];
    Chart::Series series{.name = heading.text,
                         .colour = heading.device.value_or(chart.series.size()),
                         .device = heading.device};
    for (size_t i = 0; i < table.rows.size(); ++i) {
      const Table::Cell& cell = table.rows[i][column];
      const auto x = static_cast<double>(i);
      if (!cell.value && !cell.text.empty())
        series.failures.push_back({x, trimmed(cell.text + " " + cell.aside)});
      if (!cell.value) continue;
      const auto [low, high] = cell.interval.value_or(std::array{*cell.value, *cell.value});
      series.points.push_back({x, *cell.value, low, high, cell.aside, cell.quantity});
    }
    chart.series.push_back(std::move(series));
  }
  return chart;
}

Chart ratio_bars_of(const Table& table, std::string title, std::string value_label) {
  Chart chart = bars_of(table, std::move(title), std::move(value_label));
  chart.log_value = true;
  chart.base = 1;
  return chart;
}

void add_chart(Section& section, Chart chart) {
  size_t marks = 0;
  for (const Chart::Series& series : chart.series) marks += series.points.size() + series.failures.size();
  if (marks > 1) section.add(std::move(chart));
}

}  // namespace clgauge
