// The sections that set one result against another, or against the hardware.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <utility>

#include "core/benchmark.hpp"
#include "core/statistics.hpp"
#include "core/text.hpp"
#include "report/review/sections.hpp"
#include "run/plan.hpp"

namespace clgauge {
namespace {

Table::Cell ratio_cell(std::optional<double> ratio) {
  return ratio ? Table::Cell{times_text(*ratio), Tint::none, "", ratio} : Table::Cell{};
}

/// Bars for the numbers in a table, with a series for each column.
Chart bars_of(const Table& table, const std::vector<size_t>& colours, std::string title,
              std::string value_label) {
  Chart chart{.title = std::move(title), .value_label = std::move(value_label)};
  for (const Table::Row& row : table.rows) chart.rows.push_back(row[0].text);
  for (size_t column = 0; column < std::min(colours.size(), most_charted); ++column) {
    const size_t at = table.text_columns + column;
    Chart::Series& series = chart.series.emplace_back(Chart::Series{table.heading[at].text, colours[column]});
    for (size_t i = 0; i < table.rows.size(); ++i) {
      if (const auto value = table.rows[i][at].value) {
        series.points.push_back({static_cast<double>(i), *value});
      }
    }
  }
  return chart;
}

bool is_in_suite(const Case& which, const std::string& suite) {
  static std::map<std::string, std::set<Case>> problems;
  if (!problems.contains(suite)) {
    for (const Case& planned : plan_cases(load_suite(suite), {})) problems[suite].insert(problem_of(planned));
  }
  return problems.at(suite).contains(problem_of(which));
}

/// The plain rows, without those of sweeps, which have their own charts.
std::set<Row> main_rows(const Subject& subject) {
  std::map<std::string, std::vector<Row>> by_benchmark;
  for (const auto& [row, result] : subject.rows) {
    if (row.is_plain() && result->speed() > 0) by_benchmark[row.which.benchmark].push_back(row);
  }
  std::set<Row> rows;
  for (const auto& [benchmark, some] : by_benchmark) {
    std::ranges::copy_if(some, std::inserter(rows, rows.end()), [&, few = some.size() <= 3](const Row& row) {
      return few || is_in_suite(row.which, subject.main_suite());
    });
  }
  return rows;
}

/// The fastest library on a problem.
using Champions = std::map<Case, const Result*>;
void add_libraries(Champions& champions, const Subject& subject) {
  for (const auto& [which, result] : subject.results) {
    const Benchmark* benchmark = find_benchmark(which.benchmark);
    const Variant* variant = benchmark != nullptr ? benchmark->find_variant(which.variant) : nullptr;
    if (variant == nullptr || !variant->from_library || result.speed() == 0) continue;
    const Result*& best = champions[problem_of(which)];
    if (best == nullptr || result.speed() > best->speed()) best = &result;
  }
}

void compare_stacks(Section& section, const Subject& opencl, const Subject* cuda) {
  Champions libraries;
  add_libraries(libraries, opencl);
  if (cuda != nullptr) add_libraries(libraries, *cuda);
  Table table{.heading = {{"case"},
                          {"library"},
                          {"portable on OpenCL"},
                          {"portable on CUDA"},
                          {"the fastest library"}},
              .text_columns = 2};
  BalancedMean cuda_ratio;
  for (const Row& row : main_rows(opencl)) {
    const double ours = opencl.measured(row)->speed();
    const Result* twin = cuda != nullptr ? cuda->measured(row) : nullptr;
    if (twin != nullptr) cuda_ratio.add(row.which.benchmark, twin->speed() / ours);
    const auto library = libraries.find(problem_of(row.which));
    if (library == libraries.end()) continue;
    table.rows.push_back({{label(row.which)},
                          {library->second->which.variant},
                          ratio_cell(1),
                          ratio_cell(twin != nullptr ? std::optional{twin->speed() / ours} : std::nullopt),
                          ratio_cell(library->second->speed() / ours)});
  }
  if (const auto ratio = cuda_ratio.value()) {
    section.say(fmt::format("On {}, the same kernels run {} as fast through CUDA as through OpenCL, over {}.",
                            opencl.device.name, times_text(*ratio), counted(cuda_ratio.cases(), "case")));
  }
  section.add(bars_of(table, {0, 1, 8}, opencl.label + " against libraries on the same work",
                      "speed, as a multiple of portable on OpenCL"));
  section.add(table);
}

/// The medians of what the sensors read, over a result's rounds.
std::string reading(const Result& result, const std::string& name) {
  std::vector<double> values;
  for (const Round& round : result.rounds) {
    if (round.telemetry.contains(name)) values.push_back(round.telemetry.at(name));
  }
  return values.empty() ? "" : fmt::format("{:.0f}", median(values));
}

Table::Row load_row(const Result& result) {
  std::vector<double> sustained;
  std::vector<double> per_joule;
  for (const Round& round : result.rounds) {
    if (round.sustained) sustained.push_back(round.sustained->value);
    if (round.sustained && round.sustained->work_per_joule) {
      per_joule.push_back(*round.sustained->work_per_joule / 1e9);
    }
  }
  const auto middle = [](const std::vector<double>& values) {
    return values.empty() ? Table::Cell{}
                          : Table::Cell{figure(median(values)), Tint::none, "", median(values)};
  };
  const std::string lanes = reading(result, "pcie_lanes");
  return {{label(result.which)},
          {result.unit, Tint::dim},
          {join(result.throttled(), ", "), Tint::caution},
          {figure(result.value().value_or(0))},
          middle(sustained),
          middle(per_joule),
          {reading(result, "clock_mhz")},
          {reading(result, "power_watts")},
          {reading(result, "temperature_c")},
          {lanes.empty() ? "" : reading(result, "pcie_generation") + ".0 x" + lanes}};
}

}  // namespace

Section stacks_section(const Survey& survey) {
  std::map<std::array<std::string, 3>, const Subject*> cuda_twins;
  const auto identity = [](const Subject& subject) {
    return std::array{subject.run.host, subject.run.started,
                      subject.device.uuid.value_or(subject.device.name)};
  };
  for (const Subject& subject : survey.subjects()) {
    if (subject.device.backend == "cuda") cuda_twins.emplace(identity(subject), &subject);
  }
  Section section{"OpenCL, CUDA and libraries"};
  for (const Subject& subject : survey.subjects()) {
    if (subject.device.backend != "opencl" || subject.number >= most_charted) continue;
    compare_stacks(section, subject, cuda_twins[identity(subject)]);
  }
  return section;
}

Section speed_up_section(const Survey& survey) {
  std::vector<size_t> colours;
  Table by_field{.heading = {{"category"}}};
  Table by_timing{.heading = {{"case"}}, .caption = "With and without transfers"};
  std::map<std::string, std::map<size_t, double>> fields;
  std::map<Row, std::map<size_t, double>> timed;
  for (const Subject& subject : survey.subjects()) {
    const Subject* cpu = survey.cpu_of(subject);
    if (cpu == nullptr || subject.device.backend == "cpu") continue;
    std::map<std::string, BalancedMean> means;
    for (const Row& row : main_rows(subject)) {
      const Result* theirs = cpu->measured(row);
      if (theirs == nullptr) continue;
      const double ratio = subject.measured(row)->speed() / theirs->speed();
      const Value timing = row.which.params.contains("timing") ? row.which.params.at("timing") : Value{};
      if (timing != Value{"total"}) means[row.field()].add(row.which.benchmark, ratio);
      Row total = row;
      total.which.params["timing"] = "total";
      if (subject.measured(total) != nullptr) timed[row][colours.size()] = ratio;
    }
    for (const auto& [field, mean] : means) fields[field][colours.size()] = mean.value().value_or(0);
    colours.push_back(subject.number);
    by_field.heading.push_back(subject.heading());
    by_timing.heading.push_back(subject.heading());
  }
  const auto add_row = [&](Table& table, const std::string& name, const std::map<size_t, double>& ratios) {
    Table::Row& row = table.rows.emplace_back(colours.size() + 1);
    row[0].text = name;
    for (const auto& [column, ratio] : ratios) row[column + 1] = ratio_cell(ratio);
  };
  for (const auto& [field, ratios] : fields) add_row(by_field, field, ratios);
  for (const auto& [row, ratios] : timed) add_row(by_timing, label(row.which), ratios);

  Section section{"Speed-up over the CPU"};
  if (by_field.rows.empty()) return section;
  section.say("Against plain C with OpenMP on all the cores of the same host.", Tint::dim);
  for (Table* table : {&by_field, &by_timing}) {
    Chart chart = bars_of(*table, colours,
                          table == &by_field ? "By category" : std::exchange(table->caption, ""), "speed-up");
    chart.log_value = true;
    chart.base = 1;
    section.add(chart);
    section.add(*table);
  }
  return section;
}

Section roofline_section(const Survey& survey) {
  Chart chart{.title = "Single precision",
              .value_label = "GFLOP/s",
              .x_label = "operations for each byte of input and output",
              .log_x = true,
              .log_value = true};
  Table table{.heading = {{"device"}, {"case"}, {"FLOP/byte"}, {"GFLOP/s"}, {"of the roof"}},
              .text_columns = 2};
  std::set<long> labelled;  // Marks that lie above each other share a label.
  for (const Subject& subject : survey.subjects()) {
    double flops = 0;
    double bytes = 0;
    const auto rows = main_rows(subject);
    for (const Row& row : rows) {
      const double speed = subject.measured(row)->speed();
      if (row.which.benchmark == "fp32.fma") flops = std::max(flops, speed);
      if (row.which.benchmark == "memory.read" || row.which.benchmark == "memory.copy") {
        bytes = std::max(bytes, speed);
      }
    }
    if (flops == 0 || bytes == 0 || subject.number >= most_charted) continue;
    Chart::Series marks{"", subject.number, 0, false};
    for (const Row& row : rows) {
      const Round& round = subject.measured(row)->rounds.front();
      const bool counts_flops = subject.measured(row)->unit == units::gigaflops.name && round.iterations == 0;
      if (!counts_flops || row.field() == "fp64" || round.bytes == 0 || !round.parts.empty()) continue;
      const double intensity = round.work / round.bytes;
      const double speed = subject.measured(row)->speed();
      marks.points.push_back({.x = intensity,
                              .y = speed,
                              .label = labelled.insert(std::lround(4 * std::log2(intensity))).second
                                           ? row.which.benchmark
                                           : ""});
      table.rows.push_back({{subject.label},
                            {label(row.which)},
                            {figure(intensity)},
                            {figure(speed), Tint::none, "", speed},
                            {fmt::format("{:.0f}%", 100 * speed / std::min(flops, intensity * bytes))}});
    }
    chart.series.push_back(
        {subject.label, subject.number, 0, true, {{0.25, bytes / 4}, {flops / bytes, flops}, {4096, flops}}});
    chart.series.push_back(marks);
  }
  Section section{"Roofline"};
  if (!chart.series.empty()) {
    section.say(
        "The roofs are the measured memory bandwidth and fp32.fma. Data that stays in a cache can beat them.",
        Tint::dim);
  }
  section.add(chart);
  section.add(table);
  return section;
}

Section limits_section(const Survey& survey) {
  std::map<Row, std::map<size_t, double>> shares;
  Table table{.heading = {{"case"}}};
  std::vector<size_t> colours;
  for (const Subject& subject : survey.subjects()) {
    bool has_limits = false;
    for (const Row& row : main_rows(subject)) {
      const auto share = subject.measured(row)->share_of_limit();
      if (share) shares[row][colours.size()] = 100 * *share;
      has_limits |= share.has_value();
    }
    if (!has_limits) continue;
    table.heading.push_back(subject.heading());
    colours.push_back(subject.number);
  }
  for (const auto& [row, some] : shares) {
    Table::Row& cells = table.rows.emplace_back(table.heading.size());
    cells[0].text = label(row.which);
    for (const auto& [column, share] : some) {
      cells[column + 1] = {fmt::format("{:.1f}%", share), share > 100 ? Tint::caution : Tint::none, "",
                           share};
    }
  }
  Section section{"Share of the hardware's limit"};
  section.add(bars_of(table, colours, "Measured against theoretical", "% of the limit"));
  section.add(table);
  return section;
}

Section load_section(const Survey& survey) {
  Section section{"Under load"};
  for (const Subject& subject : survey.subjects()) {
    Table table{.heading = {{"case"},
                            {"unit"},
                            {"throttled by"},
                            {"burst"},
                            {"sustained"},
                            {"1e9 work/J"},
                            {"MHz"},
                            {"W"},
                            {"°C"},
                            {"PCIe"}},
                .text_columns = 3,
                .caption = subject.label};
    for (const auto& [which, result] : subject.results) {
      if (!result.value() || (!result.rounds.front().sustained && result.throttled().empty())) continue;
      table.rows.push_back(load_row(result));
    }
    section.add(table);
  }
  return section;
}

}  // namespace clgauge
