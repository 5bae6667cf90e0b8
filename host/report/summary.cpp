#include "report/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "report/formats.hpp"
#include "report/review/cells.hpp"
#include "report/review/sections.hpp"
#include "results/generated_cases.hpp"

namespace clgauge {
namespace {

using Cell = TextTable::Cell;

/// The case of a result's row. `cpu:0` on all its threads shares the first row of `portable` on its problem.
Case row_of(const Result& result, const Results& results) {
  Case row = result.bench_case;
  if (row.variant != "reference") return row;
  row.variant = "portable";
  const auto device = std::ranges::find(results.devices, result.device, &DeviceInfo::id);
  if (row.has("threads", static_cast<int64_t>(device->compute_units))) {
    row.params.erase("threads");
    for (const Result& other : results.results) {
      if (other.bench_case.variant == "portable" && other.bench_case.benchmark == row.benchmark &&
          results.benchmarks.problem_of(other.bench_case) == results.benchmarks.problem_of(row)) {
        return other.bench_case;
      }
    }
  }
  return row;
}

std::optional<double> noise_percent(const Result& result) {
  const auto value = result.value();
  const auto interval = result.interval();
  if (!value || *value == 0 || !interval || result.rounds.size() < 2) return std::nullopt;
  return 50 * ((*interval)[1] - (*interval)[0]) / *value;
}

/// What a case found: its count, or its estimate with the errors.
std::string answer_text(const Result& result) {
  if (!result.answer || (result.bench_case.category() != "string" && result.accuracy.empty())) return "";
  if (result.accuracy.empty()) return "found " + to_string(*result.answer);
  std::string text = "estimate " + to_string(*result.answer).substr(0, 11);
  for (const auto& [name, value] : result.accuracy) {
    text += fmt::format(", {} {:.{}g}", join(split(name, '_'), " "), value, name == "exact" ? 10 : 2);
  }
  return text;
}

/// The results as rows and columns, with the remarks that their cells point to.
class Sheet {
 public:
  explicit Sheet(const Results& results) : results_(&results) {
    for (const Result& result : results.results) {
      if (result.is_unreached()) continue;
      const Case row = row_of(result, results);
      if (!cells_.contains(row)) rows_.push_back(row);
      cells_[row][result.device] = &result;
      if (is_on_cpu(result) && result.rounds.size() >= rounds_for_speed_up) add_baseline(result);
    }
    // Variants go under the first case of their problem.
    std::map<Case, size_t> first_of_problem;
    for (const Case& row : rows_) first_of_problem.emplace(problem_of(row), first_of_problem.size());
    std::ranges::stable_sort(rows_, {}, [&](const Case& row) {
      return std::pair{row.benchmark, first_of_problem.at(problem_of(row))};
    });
  }

  std::string tables(const Screen& screen) {
    std::string text;
    for (auto first = rows_.begin(); first != rows_.end();) {
      const auto last = std::find_if(first, rows_.end(),
                                     [&](const Case& row) { return row.category() != first->category(); });
      text += category_tables({first, last}, screen);
      first = last;
    }
    return text;
  }

  std::string footnotes(const Screen& screen) const {
    std::vector<std::string> legend;
    if (shows_noise_) legend.emplace_back("± half the interval of the rounds");
    if (shows_speed_up_) legend.emplace_back("× speed-up over the fastest verified result on cpu:0");
    if (shows_share_) legend.emplace_back("[%] share of the hardware's limit");
    std::string text = legend.empty() ? "" : screen.paint_wrapped(join(legend, "; "), Tint::dim);
    for (size_t i = 0; i < remarks_.size(); ++i) {
      text += screen.paint_wrapped(fmt::format("({}) {}", i + 1, remarks_[i]), Tint::dim);
    }
    return text.empty() ? text : "\n" + text;
  }

 private:
  Case problem_of(const Case& bench_case) const { return results_->benchmarks.problem_of(bench_case); }

  bool is_on_cpu(const Result& result) const {
    return std::ranges::find(results_->devices, result.device, &DeviceInfo::id)->is_host();
  }

  /// A speed-up is over the fastest variant and setting. One that failed has no speed.
  void add_baseline(const Result& result) {
    double& best = baselines_[problem_of(result.bench_case)];
    best = std::max(best, result.speed());
  }

  /// One table, or several if the devices do not fit on the screen side by side.
  std::string category_tables(const std::vector<Case>& rows, const Screen& screen) {
    std::string text;
    std::vector<std::string> devices;
    for (const DeviceInfo& device : results_->devices) {
      if (std::ranges::none_of(rows, [&](const Case& row) { return cells_.at(row).contains(device.id); })) {
        continue;
      }
      devices.push_back(device.id);
      if (screen.columns > 0 && devices.size() > 1 && table(rows, devices).width() > screen.columns) {
        devices.pop_back();
        text += "\n" + table(rows, std::exchange(devices, {device.id})).render(screen);
      }
    }
    return text + "\n" + table(rows, devices).render(screen);
  }

  TextTable table(const std::vector<Case>& rows, const std::vector<std::string>& devices) {
    TextTable table;
    TextTable::Row heading{{rows.front().category(), Tint::bold}, {}};
    for (const auto& id : devices) {
      heading.insert(heading.end(), {{id, Tint::bold, true}, {.gap = 1}, {.gap = 1}, {.gap = 1}});
    }
    table.add(heading);
    std::set<Case> answered;
    for (const Case& row : rows) {
      const auto& cells = cells_.at(row);
      if (std::ranges::none_of(devices, [&](const auto& id) { return cells.contains(id); })) continue;
      std::string name = results_->benchmarks.label(row);
      if (row.variant == "intrinsic" ||
          (row.variant == "portable" &&
           results_->benchmarks.variant_of({row.benchmark, "intrinsic"}) != nullptr))
        name += ", " + kernel_text(row);
      double largest = 0;
      for (const auto& [id, result] : cells) largest = std::max(largest, result->value().value_or(0));
      const ScaledUnit unit = ScaledUnit::of(cells.begin()->second->unit, largest);
      TextTable::Row line{{" " + name.substr(name.find('.') + 1)}, {unit.name, Tint::dim}};
      for (const auto& id : devices) {
        const auto some = cells_of(cells.contains(id) ? cells.at(id) : nullptr, unit);
        line.insert(line.end(), some.begin(), some.end());
      }
      table.add(line);
      for (const auto& [id, result] : cells) {
        const std::string answer = answer_text(*result);
        if (!answer.empty() && answered.insert(problem_of(row)).second) table.add_aside(answer);
      }
    }
    return table;
  }

  /// The value, its noise, its speed-up and its remarks.
  std::array<Cell, 4> cells_of(const Result* result, const ScaledUnit& unit) {
    std::array<Cell, 4> cells{
        {{.right = true}, {"", Tint::dim, true, 1}, {"", Tint::good, true, 1}, {"", Tint::dim, false, 1}}};
    if (result == nullptr) return cells;
    const auto value = result->value();
    cells[0].text = value ? unit.number(*value) : to_string(result->status);
    cells[0].tint = tint_of(result->status);
    cells[1].text = noise_text(*result);
    if (noise_percent(*result) > 5) cells[1].tint = Tint::caution;
    shows_noise_ |= !cells[1].text.empty();
    const auto baseline = baselines_.find(problem_of(result->bench_case));
    if (value && !is_on_cpu(*result) && baseline != baselines_.end() && baseline->second > 0) {
      const double speed_up = result->speed() / baseline->second;
      cells[2].text = speed_up < 9.95 ? fmt::format("{:#.2g}×", speed_up) : fmt::format("{:.0f}×", speed_up);
      if (speed_up < 1) cells[2].tint = Tint::dim;
      shows_speed_up_ = true;
    }
    if (const auto share = result->share_of_limit()) {
      cells[3].text = fmt::format("[{:.0f}%]", 100 * *share);
      shows_share_ = true;
    }
    for (const auto& note : result->notes) cells[3].text += mark(note);
    if (!is_failure(result->status) && !result->message.empty()) cells[3].text += mark(result->message);
    return cells;
  }

  std::string mark(const std::string& remark) {
    add_once(remarks_, remark);
    return fmt::format("({})", std::ranges::find(remarks_, remark) - remarks_.begin() + 1);
  }

  const Results* results_;
  std::vector<Case> rows_;
  std::map<Case, std::map<std::string, const Result*>> cells_;
  std::map<Case, double> baselines_;
  std::vector<std::string> remarks_;
  bool shows_noise_ = false;
  bool shows_speed_up_ = false;
  bool shows_share_ = false;
};

std::string finding_text(const Reduction& finding, const Screen& screen) {
  constexpr size_t most_lines = 12;
  std::string text = screen.paint_wrapped("reduced to " + finding.construct, Tint::bold, 2);
  const auto lines = split(trimmed(finding.source), '\n');
  if (lines.size() > most_lines) return text;
  for (const auto& line : lines) text += "    " + screen.paint(line, Tint::dim) + "\n";
  return text;
}

std::string failures_text(const Results& results, const Screen& screen) {
  std::string text;
  for (const Result& result : results.results) {
    if (!is_failure(result.status)) continue;
    text += fmt::format("\n{} {} on {}\n{}", screen.paint(std::string(to_string(result.status)), Tint::bad),
                        results.benchmarks.label(result.bench_case), printable(result.device),
                        screen.paint_wrapped(result.message, Tint::none, 2));
    auto log = split(result.log, '\n');
    log.resize(result.log.empty() ? 0 : std::min<size_t>(log.size(), 4));
    for (const auto& line : log) text += "  " + screen.paint(line, Tint::dim) + "\n";
    if (const auto& finding = result.finding) text += finding_text(*finding, screen);
    text += "  " + printable(result.rerun) + "\n";
  }
  return text;
}

}  // namespace

std::string noise_text(const Result& result) {
  const auto percent = noise_percent(result);
  return percent ? fmt::format("±{:.{}f}%", *percent, *percent < 9.95 ? 1 : 0) : "";
}

Tint tint_of(Status status) {
  if (is_failure(status)) return Tint::bad;
  return status == Status::ok ? Tint::none : Tint::dim;
}

std::string summary_text(const Results& results, const Screen& screen) {
  TextTable devices;
  for (const DeviceInfo& device : results.devices) {
    devices.add({{device.id, Tint::bold},
                 {device.name},
                 {trimmed(device.platform + ", " + device.driver), Tint::dim}});
  }
  Sheet sheet(results);
  const std::string tables = sheet.tables(screen);
  return devices.render(screen) + tables + sheet.footnotes(screen) + failures_text(results, screen);
}

std::string run_text(const Results& results, const Screen& screen, bool summary_only) {
  const RunSet run_set(results);
  std::string summary = closing_summary(run_set, screen);
  if (summary_only) return summary;
  return summary_text(condensed(results), screen) + document_text(closing_words(run_set), screen) + "\n" +
         summary;
}

}  // namespace clgauge
