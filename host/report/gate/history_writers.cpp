#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "analysis/history.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "report/document/document.hpp"
#include "report/formats.hpp"
#include "report/gate/compare_writers.hpp"
#include "report/review/cells.hpp"
#include "results/result_fields.hpp"

namespace clgauge {
namespace {

using Event = HistoryFindings::Event;
using Kind = HistoryFindings::Kind;
using Point = HistoryFindings::Point;

/// What keeps the page of a long history quick to open.
constexpr size_t most_charts = 300;
constexpr size_t most_marks = 200;

std::string day_of(const HistoryFindings::Run& run) { return run.info.started.substr(0, 10); }

std::string change_of(const Event& event) {
  if (!event.change_percent) return std::string(to_string(event.point.status));
  return fmt::format("{:.1f}% {}{}", std::abs(*event.change_percent),
                     *event.change_percent < 0 ? "slower" : "faster",
                     event.kind == Kind::drift ? " in all" : "");
}

/// The events of one run.
Section run_section(const HistoryFindings& history, const std::vector<const Event*>& events) {
  const HistoryFindings::Run& run = history.runs[events.front()->point.run];
  List differences;
  std::set<std::string> seen;
  Table table{.heading = {{"change"}, {"device"}, {"case"}, {"speed or status"}}, .text_columns = 4};
  for (const Event* event : events) {
    for (const Change& change : event->differences) {
      const std::string line = change.what + ": " + values_text(change);
      if (seen.insert(line).second) differences.items.push_back({line});
    }
    const bool is_bad = event->kind == Kind::broken || event->change_percent.value_or(0) < 0;
    table.rows.push_back({{std::string(to_string(event->kind)), is_bad ? Tint::bad : Tint::good},
                          {history.device_of(event->point).id},
                          {history.series[event->series].label},
                          {change_of(*event)}});
  }
  Section section{.title = trimmed(day_of(run) + " " + run.file), .level = 3};
  section.add(differences);
  section.add(table);
  return section;
}

Section failures_section(const HistoryFindings& history) {
  Table table{.heading = {{"status"}, {"device"}, {"case"}, {"since"}, {"runs"}}, .text_columns = 4};
  for (const auto& [series, since, runs] : history.failures) {
    table.rows.push_back({{std::string(to_string(history.series[series].points.back().status)), Tint::bad},
                          {history.device_of(since).id},
                          {history.series[series].label},
                          {day_of(history.runs[since.run])},
                          {std::to_string(runs)}});
  }
  Section section{.title = "Still failing", .level = 3};
  section.add(table);
  return section;
}

/// A long series has a mark for every few runs: their median, with a bar for their range.
Chart chart_of(const HistoryFindings& history, size_t index, const std::vector<const Event*>& events) {
  const HistoryFindings::Series& series = history.series[index];
  const DeviceInfo& device = history.device_of(series.points.back());
  const size_t stride = (series.points.size() + most_marks - 1) / most_marks;
  Chart chart{.title = fmt::format("{}, on {} {}", series.label, device.id, device.name),
              .value_label = series.unit,
              .x_label = stride == 1 ? "run" : fmt::format("every {} runs", stride)};
  Chart::Series values;
  for (size_t first = 0; first < series.points.size(); first += stride) {
    const size_t end = std::min(first + stride, series.points.size());
    std::vector<double> measured;
    for (size_t i = first; i < end; ++i) {
      const double log_speed = series.points[i].log_speed;
      if (series.points[i].has_speed)
        measured.push_back(std::exp(series.higher_is_better ? log_speed : -log_speed));
    }
    const auto x = static_cast<double>(chart.x_names.size());
    chart.x_names.push_back(day_of(history.runs[series.points[first].run]));
    for (size_t i = first; i < end; ++i) {
      if (!is_failure(series.points[i].status)) continue;
      values.failures.push_back({x, std::string(to_string(series.points[i].status))});
      break;
    }
    if (measured.empty()) continue;
    const auto [low, high] = std::ranges::minmax(measured);
    values.points.push_back({x, median(measured), low, high});
  }
  if (values.points.empty()) return chart;

  Chart::Series marks{.colour = 1, .pattern = 1, .joined = false};
  for (const Event* event : events) {
    const auto position = std::ranges::lower_bound(series.points, event->point.run, {}, &Point::run);
    const size_t mark = static_cast<size_t>(position - series.points.begin()) / stride;
    const auto x = static_cast<double>(mark);
    const auto point = std::ranges::find(values.points, x, &Chart::Point::x);
    if (point == values.points.end() || event->kind == Kind::broken) continue;
    marks.points.push_back(
        {.x = x, .y = point->y, .label = fmt::format("{} {}", to_string(event->kind), change_of(*event))});
  }
  chart.series = {std::move(marks), std::move(values)};
  return chart;
}

Section runs_section(const HistoryFindings& history) {
  Table table{.heading = {{"started"}, {"file"}, {"label and tags"}, {"drivers"}}, .text_columns = 4};
  for (const HistoryFindings::Run& run : history.runs) {
    std::vector<std::string> drivers;
    for (const DeviceInfo& device : run.devices) add_once(drivers, device.driver);
    table.rows.push_back({{run.info.started},
                          {run.file},
                          {join_present({run.info.label, tags_text(run.info)}, ", ")},
                          {join(drivers, ", ")}});
  }
  table.drop_empty_columns();
  Section section{"Runs"};
  section.add(table);
  return section;
}

}  // namespace

std::string history_json(const HistoryFindings& history) {
  return JsonOut::text(JsonOut::Layout::indented, [&](const JsonOut& root) {
    root.required("threshold_percent", history.threshold_percent);
    root.required("runs", history.runs.size());
    root.list("changes", history.events, [&](const JsonOut& out, const Event& event) {
      out.required("device", history.device_of(event.point).id);
      out.write(history.series[event.series].bench_case);
      out.required("kind", to_string(event.kind));
      out.required("file", history.runs[event.point.run].file);
      out.required("change_percent", event.change_percent);
      out.required("started", history.runs[event.point.run].info.started);
      out.required("status", event.point.status);
      out.required("differences", event.differences);
    });
    root.list("failing", history.failures, [&](const JsonOut& out, const HistoryFindings::Failure& failure) {
      const auto& [series, since, runs] = failure;
      out.required("device", history.device_of(since).id);
      out.write(history.series[series].bench_case);
      out.required("status", history.series[series].points.back().status);
      out.required("file", history.runs[since.run].file);
      out.required("started", history.runs[since.run].info.started);
      out.required("runs", runs);
    });
  });
}

Document history_document(const HistoryFindings& history) {
  Document document{fmt::format("clgauge history: {} in {} of {} (threshold {:g}%)",
                                counted(history.events.size(), "change"), counted(history.runs.size(), "run"),
                                counted(history.series.size(), "case"), history.threshold_percent)};
  if (!history.failures.empty())
    document.title += "; " + counted(history.failures.size(), "case") + " still failing";
  if (const auto incomplete = std::ranges::count(history.runs, false, &HistoryFindings::Run::complete))
    document.title += "; " + counted(incomplete, "incomplete run");
  document.add(failures_section(history));
  std::map<size_t, std::vector<const Event*>> by_run;
  for (const Event& event : history.events) by_run[event.point.run].push_back(&event);
  for (const auto& [run, events] : by_run) document.add(run_section(history, events));
  return document;
}

std::string history_html(const HistoryFindings& history) {
  std::vector<std::vector<const Event*>> events(history.series.size());
  for (const Event& event : history.events) events[event.series].push_back(&event);
  Document document = history_document(history);
  size_t charts = 0;
  for (const bool changed : {true, false}) {
    Section section{changed ? "Cases that changed" : "Steady cases"};
    size_t left_out = 0;
    for (size_t series = 0; series < events.size(); ++series) {
      if (events[series].empty() == changed) continue;
      if (++charts > most_charts) {
        ++left_out;
      } else {
        section.add(chart_of(history, series, events[series]));
      }
    }
    if (left_out > 0) {
      section.say(
          fmt::format("No chart for {}: the page stops at {}.", counted(left_out, "case"), most_charts));
    }
    document.add(std::move(section));
  }
  document.add(runs_section(history));
  return document_html(document);
}

}  // namespace clgauge
