#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "analysis/headlines.hpp"
#include "analysis/normal_card.hpp"
#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/review/sections.hpp"
#include "report/summary.hpp"

namespace clgauge {
namespace {

using Tally = std::vector<std::pair<const DeviceRun*, const Result*>>;

Tally results_that(const PhysicalDevice& device, bool (*is_wanted)(const Result&)) {
  Tally found;
  for (const DeviceRun* device_run : device.device_runs) {
    for (const auto& [bench_case, result] : device_run->results) {
      if (is_wanted(result)) found.emplace_back(device_run, &result);
    }
  }
  return found;
}

size_t cases_in(const Tally& tally) {
  size_t cases = 0;
  for (const auto& [device_run, result] : tally) cases += result->cases;
  return cases;
}

std::vector<std::string> facts_of(const PhysicalDevice& device) {
  std::vector<std::string> ids;
  std::vector<std::string> drivers;
  for (const DeviceRun* device_run : device.device_runs) {
    ids.push_back(device_run->device.id);
    add_once(drivers, (device_run->device.is_host() ? "compiler " : "driver ") + device_run->device.driver);
  }
  const RunInfo& run = device.lead().run;
  const Tally passed = results_that(device, [](const Result& result) { return result.status == Status::ok; });
  std::vector<std::string> facts{join(ids, " and "),
                                 join(drivers, " and "),
                                 run.started.substr(0, 10),
                                 run.suite + (device.lead().tuned ? ", tuned" : ""),
                                 tags_text(run),
                                 fmt::format("{} passed", cases_in(passed))};
  std::erase(facts, "");
  return facts;
}

Overview::Figure figure_of(const PhysicalDevice& device, const Headline& headline) {
  const DeviceRun& device_run = *headline.device_run;
  const Result& result = *headline.result;
  const Case& bench_case = device_run.rows_by_result.at(&result).bench_case;
  const bool is_library = headline.is_usual_case && bench_case.variant != "portable";
  std::vector<std::string> notes{
      is_library                      ? kernel_text(bench_case)
      : device.device_runs.size() > 1 ? device_run.interface()
                                      : "",
      headline.is_usual_case ? "" : case_details(device_run.benchmarks, bench_case), efficiency_text(result),
      result.throttled().empty() ? "" : "throttled", result.disturbed ? "disturbed" : ""};
  Overview::Figure figure{headline.name, cell_of(device_run, &result), result.share_of_limit(),
                          join_present(notes, ", ")};
  if (const auto value = result.value())
    figure.cell.text =
        figure.cell.unit.emplace(ScaledUnit::of(result.unit, *value)).number(*value, headline_digits);
  figure.cell.aside = noise_text(result);
  figure.cell.device = device_run.number;
  return figure;
}

/// The four summary scores or, for a run of some categories only, those categories'.
void add_scores(Overview& overview, const Scores& scores) {
  constexpr size_t most_scores = 4;
  const auto add = [&](const std::string& name, bool is_summary, const std::string& shown) {
    Table::Cell cell = score_cell(scores, name, is_summary);
    cell.device = scores.device_run->number;
    if (cell.value || cell.tint == Tint::bad) overview.scores.push_back({shown, cell});
  };
  add("overall", true, "overall");
  for (const SummaryScore& summary : summary_scores()) add(summary.name, true, summary.name);
  const bool has_summary = !overview.scores.empty();
  bool lacks_cases = false;
  for (const auto& [field, score] : scores.of_fields) {
    if (!has_summary && overview.scores.size() < most_scores)
      add(field, false, field == "memory" ? "global memory" : field);
    lacks_cases |= score.withheld == Withheld::too_few_cases;
  }
  for (const auto& [name, score] : scores.summaries) lacks_cases |= score.withheld == Withheld::too_few_cases;
  if (lacks_cases) {
    overview.remarks.items.push_back(
        {overview.scores.empty() ? "No scores: too few of the suite's cases were measured."
                                 : "Other scores are withheld: too few of their cases were measured.",
         Tint::dim});
  }
}

Tally failures_of(const PhysicalDevice& device) {
  return results_that(device, [](const Result& result) { return is_failure(result.status); });
}

std::string outliers_text(const Normality& normality) {
  return "Not normal for this model: " + join(normality.outliers, ", ", [](const auto& outlier) {
           return fmt::format("{} is {:.0f}% of the usual", outlier.first, 100 * outlier.second);
         });
}

void add_troubles(Overview& overview, const PhysicalDevice& device) {
  if (const std::string failed = failures_text(device); !failed.empty()) {
    overview.remarks.items.push_back({failed, Tint::bad});
  } else if (const Normality normality = normality_of(device); !normality.outliers.empty()) {
    overview.remarks.items.push_back({outliers_text(normality), Tint::caution});
  } else if (normality.figures > 0) {
    overview.remarks.items.push_back(
        {fmt::format("Normal for this model: {} within {:.0f}% of the usual",
                     counted(normality.figures, "figure"), 100 * Normality::tolerance),
         Tint::good});
  }
  std::vector<std::string> doubts;
  const auto count = [&](const char* what, bool (*is_so)(const Result&)) {
    if (const size_t results = cases_in(results_that(device, is_so)))
      doubts.push_back(counted(results, "case") + " " + what);
  };
  count("not run", [](const Result& result) { return result.status == Status::not_run; });
  count("disturbed by other work", [](const Result& result) { return result.disturbed; });
  count("throttled", [](const Result& result) { return !result.throttled().empty(); });
  if (!doubts.empty()) overview.remarks.items.push_back({join(doubts, ", "), Tint::caution});
}

size_t lines_of(const std::string& text) { return std::ranges::count(text, '\n'); }

struct Column {
  std::string name;
  std::string unit;
  double largest = 0;
};

template <class Columns>
auto column_of(Columns& columns, const Headline& headline) {
  return std::ranges::find_if(columns, [&](const Column& column) {
    return column.name == headline.short_name && column.unit == headline.result->unit;
  });
}

std::vector<Column> columns_of(const std::vector<PhysicalDevice>& devices) {
  std::vector<Column> columns;
  for (const PhysicalDevice& device : devices) {
    for (const Headline& headline : headlines_of(device)) {
      if (column_of(columns, headline) == columns.end())
        columns.push_back({headline.short_name, headline.result->unit});
      double& largest = column_of(columns, headline)->largest;
      largest = std::max(largest, headline.result->value().value_or(0));
    }
  }
  return columns;
}

/// A row for each device, under a line for each model. `with_shares` adds a row of shares of the limit.
std::string devices_in_rows(const std::vector<PhysicalDevice>& devices, const std::vector<Scores>& all,
                            bool with_shares, const Screen& screen) {
  const auto columns = columns_of(devices);
  TextTable::Row names{{"device", Tint::bold}};
  TextTable::Row units(1);
  for (const auto& [name, unit, largest] : columns) {
    names.push_back({name, Tint::bold, true});
    units.push_back({ScaledUnit::of(unit, largest).name, Tint::dim, true});
  }
  names.push_back({"score", Tint::bold, true});
  TextTable table;
  table.add(names);
  if (!columns.empty()) table.add(units);
  std::string model;
  for (const PhysicalDevice& device : devices) {
    const DeviceInfo& info = device.lead().device;
    if (const std::string its = device.name() + ", " + info.driver; std::exchange(model, its) != its)
      table.add_aside(its);
    TextTable::Row values(names.size(), {.right = true});
    TextTable::Row shares(names.size(), {.tint = Tint::dim, .right = true});
    values[0] = {info.id};
    for (const Headline& headline : headlines_of(device)) {
      const auto column = column_of(columns, headline);
      const size_t at = 1 + (column - columns.begin());
      const auto value = headline.result->value();
      const bool failed = is_failure(headline.result->status);
      values[at] = {value    ? ScaledUnit::of(column->unit, column->largest).number(*value, headline_digits)
                    : failed ? "failed"
                             : "-",
                    tint_of(headline.result->status), true};
      if (const auto share = headline.result->share_of_limit()) {
        shares[0].text = "of limit";
        shares[at].text = fmt::format("{:.0f}%", 100 * *share);
      }
    }
    const auto scores = std::ranges::find(all, &device.lead(), &Scores::device_run);
    if (const size_t failed = cases_in(failures_of(device))) {
      values.back() = {fmt::format("{} failed", failed), Tint::bad, true};
    } else if (scores != all.end()) {
      values.back().text = score_cell(*scores, "overall", true).text;
    }
    table.add(values);
    if (with_shares && !shares[0].text.empty()) table.add(shares);
    if (const Normality normality = normality_of(device); !normality.outliers.empty())
      table.add_aside(outliers_text(normality));
  }
  return table.render(screen);
}

}  // namespace

std::string failures_text(const PhysicalDevice& device) {
  const Tally failed = failures_of(device);
  if (failed.empty()) return "";
  constexpr size_t most_named = 2;
  std::vector<std::string> names;
  for (const auto& [device_run, result] : failed) {
    const Case way{result->bench_case.benchmark, result->bench_case.variant};
    add_once(names, fmt::format("{} ({})", device_run->benchmarks.label(way), to_string(result->status)));
  }
  const bool has_more = names.size() > most_named;
  names.resize(std::min(names.size(), most_named));
  return fmt::format("{} failed: {}{}", cases_in(failed), join(names, ", "), has_more ? " and more" : "");
}

Overview overview_of(const PhysicalDevice& device, const std::vector<Scores>& all) {
  const std::string& label = device.lead().run.label;
  Overview overview{.name = device.name() + (label.empty() ? "" : " (" + label + ")"),
                    .facts = facts_of(device)};
  for (const DeviceRun* device_run : device.device_runs) overview.devices.push_back(device_run->number);
  for (const Headline& headline : headlines_of(device))
    overview.figures.push_back(figure_of(device, headline));
  add_troubles(overview, device);
  const auto scores = std::ranges::find(all, &device.lead(), &Scores::device_run);
  if (scores != all.end()) add_scores(overview, *scores);
  // Scores of `quick` are on a scale of their own.
  for (Overview::Figure& score : overview.scores) score.note = scores->suite == "quick" ? "quick scale" : "";
  return overview;
}

std::string closing_summary(const RunSet& run_set, Screen screen) {
  // A blank line comes before it, and up to three follow.
  constexpr size_t most_lines = 20;
  screen.columns = screen.columns == 0 ? 80 : std::min<size_t>(screen.columns, 80);
  std::vector<PhysicalDevice> devices = physical_devices(run_set);
  const std::vector<Scores> all = scores_of(run_set);
  Section section;
  for (const PhysicalDevice& device : devices) section.blocks.emplace_back(overview_of(device, all));
  std::string text = document_text({.sections = {section}}, screen);
  if (lines_of(text) <= most_lines) return text;

  const size_t all_devices = devices.size();
  const std::string date = devices.front().lead().run.started.substr(0, 10);
  const auto in_rows = [&](bool with_shares) {
    const std::string shown = devices.size() < all_devices ? fmt::format("{} of ", devices.size()) : "";
    const std::string footer = fmt::format("{}{} on {}. `clgauge report` gives each in full.", shown,
                                           counted(all_devices, "device"), date);
    return devices_in_rows(devices, all, with_shares, screen) + screen.paint_wrapped(footer, Tint::dim);
  };
  text = in_rows(true);
  if (lines_of(text) > most_lines) text = in_rows(false);
  while (lines_of(text) > most_lines && devices.size() > 1) {
    // The devices that failed are the last to go.
    const auto sound = std::find_if(devices.rbegin(), devices.rend(),
                                    [](const PhysicalDevice& device) { return failures_of(device).empty(); });
    devices.erase(sound != devices.rend() ? std::prev(sound.base()) : std::prev(devices.end()));
    text = in_rows(false);
  }
  return text;
}

}  // namespace clgauge
