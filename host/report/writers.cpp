#include "report/writers.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "report/document/document.hpp"
#include "report/formats.hpp"
#include "report/gate/compare_writers.hpp"
#include "report/ranking_text.hpp"
#include "report/review/sections.hpp"
#include "results/results_file.hpp"

namespace clgauge {
namespace {

template <class Findings>
struct Format {
  std::string name;
  Writer<Findings> write;
};

template <class Findings>
using Formats = std::vector<Format<Findings>>;

template <class Findings>
Formats<Findings> formats();

/// A writer that has no options.
template <auto write, class Findings>
std::string plain(const Findings& findings, const WriterOptions&) {
  return write(findings);
}

template <auto document_of, class Findings>
std::string as_text(const Findings& findings, const WriterOptions& options) {
  return document_text(document_of(findings), options.screen);
}

template <auto document_of, class Findings>
std::string as_markdown(const Findings& findings, const WriterOptions&) {
  return document_markdown(document_of(findings));
}

Document report_of(const RunSet& run_set, const WriterOptions& options) {
  Document document = review(run_set);
  if (options.title) document.title = *options.title;
  return document;
}

std::string report_text(const RunSet& run_set, const WriterOptions& options) {
  Document document = with_ratios(report_of(run_set, options));
  // After the opening section the tables know the devices by their keys, so the list of those comes next.
  std::rotate(document.sections.begin() + 1, document.sections.end() - 1, document.sections.end());
  // A file or a pipe has no width, but a column for each of dozens of runs is legible nowhere.
  constexpr size_t most_side_by_side = 10;
  Screen screen = options.screen;
  if (screen.columns == 0 && run_set.device_runs().size() > most_side_by_side) screen.columns = 160;
  return document_text(document, screen);
}

template <>
Formats<RunSet> formats() {
  return {
      {"text", report_text},
      {"md", [](const auto& run_set,
                const auto& how) { return document_markdown(with_ratios(report_of(run_set, how))); }},
      {"html", [](const auto& run_set, const auto& how) { return document_html(report_of(run_set, how)); }},
      {"csv", plain<run_set_csv>},
      {"json",
       [](const auto& run_set, const auto& how) {
         return run_set_json(run_set, how.title.value_or(default_title(run_set)));
       }},
      {"github-benchmark", plain<run_set_github_benchmark>},
      {"prometheus", plain<run_set_prometheus>}};
}

template <>
Formats<RunComparison> formats() {
  return {{"text", [](const auto& runs, const auto& how) { return comparison_text(runs, how.screen); }},
          {"json", plain<comparison_json>},
          {"md", plain<comparison_markdown>},
          {"junit", [](const auto& runs, const auto&) { return comparison_junit(runs, runs.strict); }}};
}

template <>
Formats<FleetVerdict> formats() {
  return {
      {"text", as_text<fleet_document>}, {"json", plain<fleet_json>}, {"md", as_markdown<fleet_document>}};
}

template <>
Formats<HealthVerdict> formats() {
  return {{"text", as_text<health_document>},
          {"json", plain<health_json>},
          {"prometheus", plain<health_prometheus>}};
}

template <>
Formats<Checklist> formats() {
  return {{"text",
           [](const auto& list, const auto& how) {
             return run_text(*list.run, how.screen, how.summary_only) + checklist_text(list, how.screen) +
                    rankings_text(*list.run, how.screen);
           }},
          {"json", [](const auto& list, const auto&) { return results_text(*list.run); }},
          {"md", plain<checklist_markdown>},
          {"junit", plain<checklist_junit>}};
}

template <>
Formats<HistoryFindings> formats() {
  return {{"text", as_text<history_document>},
          {"json", plain<history_json>},
          {"md", as_markdown<history_document>}};
}

}  // namespace

template <class Findings>
std::vector<std::string> format_names() {
  return mapped(formats<Findings>(), &Format<Findings>::name);
}

template <class Findings>
Writer<Findings> writer_named(const std::string& name) {
  for (const auto& format : formats<Findings>()) {
    if (format.name == name) return format.write;
  }
  const std::vector<std::string> names = format_names<Findings>();
  throw InputError(printable("--format " + name + ": it is written as " +
                             join({names.begin(), names.end() - 1}, ", ") + " or " + names.back()));
}

#define CLGAUGE_HAS_FORMATS(Findings)                         \
  template std::vector<std::string> format_names<Findings>(); \
  template Writer<Findings> writer_named(const std::string&)
CLGAUGE_HAS_FORMATS(RunSet);
CLGAUGE_HAS_FORMATS(Checklist);
CLGAUGE_HAS_FORMATS(RunComparison);
CLGAUGE_HAS_FORMATS(FleetVerdict);
CLGAUGE_HAS_FORMATS(HealthVerdict);
CLGAUGE_HAS_FORMATS(HistoryFindings);

std::string format_by_ending(const std::filesystem::path& output) {
  const std::string ending = lower_case(output.extension().string());
  if (ending == ".htm") return "html";
  if (ending == ".prom") return "prometheus";
  if (ending == ".html" || ending == ".md" || ending == ".csv" || ending == ".json") return ending.substr(1);
  throw InputError(printable(
      "-o " + output.string() +
      ": a report's name ends in .html, .md, .csv, .json or .prom, or in / for Markdown with charts. "
      "For another name, give --format"));
}

std::map<std::string, std::string> report_files(const RunSet& run_set, const WriterOptions& options) {
  return illustrated_markdown(with_ratios(report_of(run_set, options)));
}

bool is_report_file(std::string_view text) {
  const std::string_view after_first_line = text.substr(std::min(text.find('\n'), text.size()));
  return after_first_line.starts_with("\n\n## At a glance\n") ||
         after_first_line.starts_with(
             "\n"
             R"(<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" font-size="12")");
}

}  // namespace clgauge
