// A comparison for people: the parts of its document, arranged for a terminal and for Markdown.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/statistics.hpp"
#include "base/text.hpp"
#include "report/counts.hpp"
#include "report/document/document.hpp"
#include "report/gate/case_rows.hpp"
#include "report/gate/compare_writers.hpp"

namespace clgauge {
namespace {

Tint tint_of(Verdict verdict) {
  if (verdict == Verdict::broken || verdict == Verdict::regressed) return Tint::bad;
  if (verdict == Verdict::improved || verdict == Verdict::fixed) return Tint::good;
  return verdict == Verdict::inconclusive || verdict == Verdict::still_failing ? Tint::caution : Tint::dim;
}

/// Where a case appears.
enum class Place { row, folded, unchanged, nowhere };

Place place_of(const CaseVerdict& pair, const RunComparison& comparison) {
  if (pair.left_out) return Place::nowhere;
  if (pair.error_grew || pair.has_rule) return Place::row;
  if (pair.verdict == Verdict::inconclusive) {
    return pair.suspect || pair.leapt || comparison.strict ? Place::row : Place::folded;
  }
  if (pair.verdict == Verdict::same) return pair.disturbed ? Place::row : Place::unchanged;
  const bool never_ran = pair.verdict == Verdict::incomparable && pair.after->status == Status::unsupported &&
                         pair.before->status == Status::unsupported;
  return never_ran ? Place::unchanged : Place::row;
}

bool needs_rerun(const CaseVerdict& pair) {
  return (pair.verdict == Verdict::broken || pair.verdict == Verdict::regressed) &&
         !pair.latest().rerun.empty();
}

std::string or_none(const std::string& text) { return text.empty() ? "(none)" : text; }

/// "1 regressed, 30 same (threshold 3%)".
std::string totals_line(const RunComparison& comparison) {
  std::vector<CaseVerdict> judged = comparison.cases;
  const size_t left_out = std::erase_if(judged, std::mem_fn(&CaseVerdict::left_out));
  return fmt::format(
      "{} (threshold {:g}%){}", judged.empty() ? "No cases" : counts_text(judged, &CaseVerdict::verdict),
      comparison.threshold_percent, left_out > 0 ? fmt::format("; {} left out", left_out) : "");
}

/// The line that stands for the inconclusive cases that have no row; empty if there are none.
std::string folded_line(const RunComparison& comparison) {
  std::vector<double> changes;
  std::vector<double> rounds;
  size_t drifting = 0;
  size_t single = 0;
  for (const CaseVerdict& pair : comparison.cases) {
    const auto& speed = pair.deciding();
    if (!speed || place_of(pair, comparison) != Place::folded) continue;
    changes.push_back(speed->change_percent);
    if (!speed->interval) {
      ++single;
      continue;
    }
    if (speed->rounds_needed) rounds.push_back(static_cast<double>(*speed->rounds_needed));
    if (speed->reason == Finding::Reason::within_allowance) ++drifting;
  }
  if (changes.empty()) return "";
  const auto [low, high] = std::ranges::minmax(changes);
  std::string line =
      fmt::format("Not listed: {}, at {:+.1f}%", counted(changes.size(), "inconclusive case"), low);
  if (changes.size() > 1) line += fmt::format(" to {:+.1f}%", high);
  if (single > 0) line += fmt::format("; {} with only one round", single);
  if (drifting > 0) line += fmt::format("; {} within the host's drift", drifting);
  if (!rounds.empty()) {
    line += fmt::format("; {:.0f} rounds a side would settle {}", std::ceil(median(rounds)),
                        changes.size() == 1 ? "it" : fmt::format("{} of them", (rounds.size() + 1) / 2));
  }
  return line + ".";
}

void add_items(List& list, const std::string& prefix, const std::vector<std::string>& lines, Tint tint) {
  for (const auto& line : lines) list.items.push_back({prefix + line, tint});
}

Section circumstances_section(const List& opening, const RunComparison& comparison) {
  Section section;
  section.add(opening);
  Table changes{.heading = {{"what differs"}, {"old -> new"}}, .text_columns = 2};
  for (const Change& change : comparison.changes)
    changes.rows.push_back({{change.what}, {values_text(change)}});
  section.add(changes);
  if (comparison.changes.empty()) section.say("The driver, OS, tool and tuning are the same on both sides.");
  return section;
}

Table cases_table(const RunComparison& comparison, Place place) {
  Table table{.heading = {{"verdict"}, {"device"}, {"case"}, {"old"}, {"new"}, {"speed (95% interval)"}},
              .text_columns = 3,
              .last_text_columns = 1};
  CaseRows rows(table);
  for (const CaseVerdict& pair : comparison.cases) {
    if (place_of(pair, comparison) != place) continue;
    std::vector<std::string> remarks = pair.remarks;
    if (needs_rerun(pair)) remarks.push_back(pair.latest().rerun);
    rows.add(pair.latest(), pair.is_generated,
             {{std::string(to_string(pair.verdict)), tint_of(pair.verdict)},
              {pair.latest().device},
              {case_text(pair)},
              {side_text(pair.before, pair.rests_on_sustained(), pair.after)},
              {side_text(pair.after, pair.rests_on_sustained(), pair.before)},
              {change_text(pair)}},
             remarks);
  }
  return table;
}

Section notable_section(const RunComparison& comparison) {
  Section section;
  section.add(cases_table(comparison, Place::row));
  if (const std::string line = folded_line(comparison); !line.empty()) section.say(line, Tint::dim);
  return section;
}

}  // namespace

std::string change_text(const CaseVerdict& pair) {
  const auto& speed = pair.deciding();
  if (!speed) return "";
  const std::string change = fmt::format("{:+.1f}%", speed->change_percent);
  const auto& interval = speed->interval;
  return interval ? fmt::format("{} ({:+.1f} to {:+.1f})", change, interval->first, interval->second)
                  : change;
}

std::string case_text(const CaseVerdict& pair) {
  return pair.rests_on_sustained() ? pair.label + ", sustained" : pair.label;
}

std::string values_text(const Change& change) {
  return or_none(change.before) + " -> " + or_none(change.after);
}

std::string side_text(const Result* result, bool sustained, const Result* other) {
  if (result == nullptr) return "";
  const auto value = sustained ? median(sustained_values(*result)) : result->value();
  if (!value) return std::string(to_string(result->status));
  const double largest =
      std::max(result->value().value_or(0), other != nullptr ? other->value().value_or(0) : 0);
  return ScaledUnit::of(result->unit, largest).text(*value);
}

std::vector<std::string> obstacles(const RunComparison& comparison) {
  auto found =
      mapped(comparison.vanished, [](const auto& device) { return "A device has vanished: " + device; });
  if (!comparison.new_is_complete) found.emplace_back("The new run is incomplete");
  for (const auto& omission : comparison.new_omissions) found.push_back("Not done: " + omission);
  if (const size_t unjudged = comparison.count_unjudged()) {
    found.push_back(
        counted(unjudged, "case") +
        " of the baseline could not be compared. Record a new baseline, or skip them with --known");
  }
  if (!comparison.compared_anything()) found.emplace_back("No case was measured on both sides");
  return found;
}

// The last line has the totals. Warnings go to stderr, and unchanged cases are only counted.
std::string comparison_text(const RunComparison& comparison, const Screen& screen) {
  List devices;
  add_items(devices, "", comparison.devices, Tint::bold);
  List totals;
  add_items(totals, "", obstacles(comparison), Tint::bad);
  totals.items.push_back({totals_line(comparison), Tint::bold});
  Document document;
  document.add(circumstances_section(devices, comparison));
  document.add(notable_section(comparison));
  document.add({.blocks = {totals}});
  return document_text(document, screen);
}

// For a comment on a pull request, which is all that its reader sees.
std::string comparison_markdown(const RunComparison& comparison) {
  List opening;
  add_items(opening, "", obstacles(comparison), Tint::bad);
  add_items(opening, "Device ", comparison.devices, Tint::none);
  add_items(opening, "Warning: ", comparison.warnings, Tint::caution);
  Section unchanged{.title = "Unchanged cases", .folded = true};
  unchanged.add(cases_table(comparison, Place::unchanged));
  Section inconclusive{.title = "Inconclusive cases", .folded = true};
  inconclusive.add(cases_table(comparison, Place::folded));
  Document document{.title = "clgauge: " + totals_line(comparison), .level = 2};
  document.add(circumstances_section(opening, comparison));
  document.add(notable_section(comparison));
  document.add(inconclusive);
  document.add(unchanged);
  return document_markdown(document);
}

}  // namespace clgauge
