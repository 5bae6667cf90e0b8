// Each benchmark's figures. Two swept axes make a heat map, one makes curves, and the rest are bars.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/review/sections.hpp"

namespace clgauge {
namespace {

using Rows = std::map<Row, std::map<size_t, const Result*>>;

/// The results of one device that differ only on some axes.
struct Sweep {
  const DeviceRun* device_run;
  Case rest;
  std::vector<const Result*> results;
};

bool is_numeric(const Case& bench_case, const std::string& axis) {
  return bench_case.params.contains(axis) && !std::holds_alternative<std::string>(bench_case.params.at(axis));
}

std::string unit_of(const Result& result) {
  return result.unit + (result.higher_is_better ? "" : ", lower is better");
}

class Figures {
 public:
  Figures(const RunSet& run_set, const std::string& id, const Rows& rows)
      : run_set_(&run_set),
        benchmarks_(&run_set.benchmarks()),
        rows_(&rows),
        section_{.title = id, .level = 3, .anchor = id} {
    for (const auto& [row, results] : rows) {
      revisions_.insert(row.revision);
      variants_.insert(row.bench_case.variant);
      for (const auto& [number, result] : results) {
        columns_.insert(number);
        is_time_ |= !result->higher_is_better;
        for (const auto& [axis, value] : result->bench_case.params) axes_.insert(axis);
      }
    }
  }

  Section make() {
    const BenchmarkInfo* benchmark = benchmarks_->find(section_.title);
    section_.say(trimmed((benchmark != nullptr ? benchmark->summary + ". " : "") +
                         (is_time_ ? "Lower is better." : "")),
                 Tint::dim);
    for (auto across = axes_.begin(); across != axes_.end(); ++across) {
      for (auto down = std::next(across); down != axes_.end(); ++down) {
        for (const Sweep& sweep : sweeps_over({*across, *down})) add_heat_map(sweep, *across, *down);
      }
    }
    for (const auto& axis : axes_) add_curves(axis);
    add_bars();
    add_table();
    return std::move(section_);
  }

 private:
  std::string row_name(const Case& bench_case) const {
    const std::string name = case_details(*benchmarks_, bench_case);
    return name.empty() ? bench_case.benchmark : name;
  }

  std::vector<Sweep> sweeps_over(const std::vector<std::string>& axes) const {
    std::map<std::pair<size_t, Case>, std::vector<const Result*>> groups;
    for (const auto& [row, results] : *rows_) {
      for (const auto& [number, result] : results) {
        Case rest = result->bench_case;
        const auto take = [&](const std::string& axis) {
          return is_numeric(rest, axis) && rest.params.erase(axis) > 0;
        };
        if (result->speed() > 0 && !in_heat_map_.contains(result) && std::ranges::all_of(axes, take)) {
          groups[{number, rest}].push_back(result);
        }
      }
    }
    std::vector<Sweep> sweeps;
    for (auto& [key, results] : groups) {
      if (results.size() >= 3) {
        sweeps.push_back({&run_set_->device_runs()[key.first], key.second, std::move(results)});
      }
    }
    return sweeps;
  }

  void add_heat_map(const Sweep& sweep, const std::string& across, const std::string& down) {
    std::map<double, std::map<double, const Result*>> grid;
    std::set<double> xs;
    for (const Result* result : sweep.results) {
      const double x = *xs.insert(real_of(result->bench_case.params.at(across))).first;
      grid[real_of(result->bench_case.params.at(down))][x] = result;
    }
    // Two sweeps that only cross are no grid.
    if (xs.size() < 2 || grid.size() < 2 || 5 * sweep.results.size() < 4 * xs.size() * grid.size()) return;
    const auto [worst, best] = std::ranges::minmax(sweep.results, {}, &Result::speed);
    Table table{.heading = {{down + " ↓, " + across + " →"}},
                .caption = sweep.device_run->label + ": " + row_name(sweep.rest),
                .device = sweep.device_run->number};
    for (const double x : xs)
      table.heading.push_back({benchmarks_->value_text(sweep.rest.benchmark, across, number_value(x))});
    for (const auto& [y, line] : grid) {
      Table::Row& row = table.rows.emplace_back(
          Table::Row{{benchmarks_->value_text(sweep.rest.benchmark, down, number_value(y)), Tint::bold}});
      for (const double x : xs) {
        Case bench_case = sweep.rest;
        bench_case.params.insert({{across, number_value(x)}, {down, number_value(y)}});
        Table::Cell& cell =
            row.emplace_back(cell_of(*sweep.device_run, find_in(sweep.device_run->results, bench_case)));
        if (!line.contains(x)) continue;
        const Result* result = line.at(x);
        cell.heat = (result->speed() - worst->speed()) / std::max(best->speed() - worst->speed(), 1e-99);
        cell.aside = result == best ? "best" : "";
        if (result == best) cell.tint = Tint::good;
        shown_.insert(result);
        if (xs.size() > 2 && grid.size() > 2) in_heat_map_.insert(result);
      }
    }
    section_.add(table);
  }

  void add_curves(const std::string& axis) {
    std::map<Case, Chart> charts;
    for (const Sweep& sweep : sweeps_over({axis})) {
      const Case problem = benchmarks_->problem_of(sweep.rest);
      Chart& chart = charts[problem];
      chart.value_label = unit_of(*sweep.results.front());
      Case way = sweep.rest;
      std::erase_if(way.params, [&](const auto& param) { return problem.params.contains(param.first); });
      const auto earlier = static_cast<size_t>(
          std::ranges::count(chart.series, sweep.device_run->number, &Chart::Series::colour));
      const std::string how = row_name(way) == way.benchmark ? "" : ": " + row_name(way);
      Chart::Series& series = chart.series.emplace_back(series_of(*sweep.device_run, how, earlier));
      for (const Result* result : sweep.results) {
        series.points.push_back(
            point_of(real_of(result->bench_case.params.at(axis)), *sweep.device_run, *result));
        shown_.insert(result);
      }
      std::ranges::sort(series.points, {}, &Chart::Point::x);
    }
    for (auto& [problem, chart] : charts) {
      chart.title = trimmed(problem.benchmark + " " + benchmarks_->params_label(problem)) + " by " + axis;
      chart.x_label = axis;
      const AxisInfo* declared = benchmarks_->find_axis(problem.benchmark, axis);
      chart.x_in_bytes = declared != nullptr && declared->in_bytes;
      // Steps that grow are drawn on a logarithmic scale.
      const auto& points = chart.series.front().points;
      chart.log_x = points[0].x > 0 &&
                    points.back().x - points[points.size() - 2].x > 1.5 * (points[1].x - points[0].x);
      chart.log_value = spread_of(chart) > 50;
      section_.add(chart);
    }
  }

  static double spread_of(const Chart& chart) {
    std::set<double> values;
    for (const Chart::Series& series : chart.series) {
      for (const Chart::Point& point : series.points) values.insert(point.y);
    }
    return *values.rbegin() / *values.begin();
  }

  /// A label names any variant but `portable`, and does not say what `intrinsic` is.
  std::string kernel_of(const Row& row) const {
    const std::string& variant = row.bench_case.variant;
    const bool is_unclear = variant == "intrinsic" || (variant == "portable" && variants_.size() > 1);
    return is_unclear ? kernel_text(row.bench_case) : "";
  }

  std::string row_title(const Row& row) const {
    return row_name(row.bench_case) +
           (revisions_.size() > 1 ? fmt::format(" (revision {})", row.revision) : "");
  }

  void add_bars() {
    const auto is_charted = [](const auto& entry) { return entry.second->speed() > 0; };
    std::map<Case, std::vector<Row>> by_problem;
    size_t count = 0;
    for (const auto& [row, results] : *rows_) {
      const auto is_new = [&](const auto& entry) {
        return (is_charted(entry) || is_failure(entry.second->status)) && !shown_.contains(entry.second);
      };
      if (std::ranges::none_of(results, is_new)) continue;
      by_problem[benchmarks_->problem_of(row.bench_case)].push_back(row);
      ++count;
    }
    // Among many rows, the variants of one problem get a scale of their own.
    std::map<std::pair<Case, std::string>, Chart> charts;
    for (const auto& [problem, rows] : by_problem) {
      const bool is_alone = count > 6 && rows.size() > 1;
      const std::string unit = unit_of(*rows_->at(rows.front()).begin()->second);
      Chart& chart = charts[{is_alone ? problem : Case{}, unit}];
      chart.title =
          is_alone ? trimmed(problem.benchmark + " " + benchmarks_->params_label(problem)) : section_.title;
      chart.value_label = unit;
      while (chart.series.size() < run_set_->device_runs().size()) {
        chart.series.push_back(series_of(run_set_->device_runs()[chart.series.size()]));
      }
      for (const Row& row : rows) {
        for (const auto& entry : rows_->at(row)) {
          if (is_charted(entry)) {
            chart.series[entry.first].points.push_back(point_of(
                static_cast<double>(chart.rows.size()), run_set_->device_runs()[entry.first], *entry.second));
          } else if (is_failure(entry.second->status)) {
            chart.series[entry.first].failures.push_back(
                {static_cast<double>(chart.rows.size()), std::string(to_string(entry.second->status))});
          }
        }
        chart.rows.push_back(join_present({row_title(row), kernel_of(row)}, ", "));
      }
    }
    for (const auto& [key, chart] : charts) add_chart(section_, chart);
  }

  void add_table() {
    Table table{.heading = {{"case"}}};
    for (const size_t number : columns_) table.heading.push_back(heading_of(run_set_->device_runs()[number]));
    std::set<std::string> remarks;
    for (const auto& [row, results] : *rows_) {
      if (std::ranges::all_of(results,
                              [&](const auto& entry) { return in_heat_map_.contains(entry.second); })) {
        continue;
      }
      Table::Row& cells = table.rows.emplace_back(Table::Row{{row_title(row), Tint::none, kernel_of(row)}});
      for (const size_t number : columns_) {
        const Result* result = results.contains(number) ? results.at(number) : nullptr;
        cells.push_back(cell_of(run_set_->device_runs()[number], result));
        if (result == nullptr) continue;
        remarks.insert(result->notes.begin(), result->notes.end());
        if (result->status == Status::unsupported) remarks.insert("unsupported: " + result->message);
      }
    }
    section_.add(table);
    if (!remarks.empty()) {
      section_.say("Notes: " + join({remarks.begin(), remarks.end()}, "; ") + ".", Tint::dim);
    }
  }

  const RunSet* run_set_;
  const BenchmarkTable* benchmarks_;
  const Rows* rows_;
  Section section_;
  bool is_time_ = false;
  std::set<std::string> axes_;
  std::set<int> revisions_;
  std::set<std::string> variants_;
  std::set<size_t> columns_;
  std::set<const Result*> shown_;
  std::set<const Result*> in_heat_map_;
};

}  // namespace

std::vector<Section> benchmark_sections(const RunSet& run_set) {
  std::map<std::string, Rows> by_benchmark;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    for (const auto& [row, result] : device_run.rows) {
      by_benchmark[row.bench_case.benchmark][row][device_run.number] = result;
    }
  }
  std::vector<Section> sections{{"Benchmarks"}};
  sections[0].say("A value is the median of its rounds. ± and the whiskers show the interval of that median.",
                  Tint::dim);
  for (const auto& [id, rows] : by_benchmark) sections.push_back(Figures(run_set, id, rows).make());
  return sections;
}

}  // namespace clgauge
