// A comparison for programs: as JSON, and as JUnit XML.

#include "base/text.hpp"
#include "report/gate/compare_writers.hpp"
#include "report/junit.hpp"
#include "results/result_fields.hpp"

namespace clgauge {

void fields(const JsonOut& out, const Change& change) {
  out.required("what", change.what);
  out.required("old", change.before);
  out.required("new", change.after);
}

void fields(const JsonOut& out, const Judgement& speed) {
  out.required("change_percent", speed.change_percent);
  const JsonOut interval = out.member("interval_percent");
  if (speed.interval) interval.write(std::vector{speed.interval->first, speed.interval->second});
  out.required("rounds_needed", speed.rounds_needed);
}

void fields(const JsonOut& out, const CaseVerdict& pair) {
  out.required("device", pair.latest().device);
  out.write(pair.latest().bench_case);
  out.required("verdict", to_string(pair.verdict));
  for (const char* name : {"change_percent", "interval_percent", "rounds_needed"}) out.member(name);
  out.write(pair.speed);
  out.required("sustained", pair.sustained);
  out.required("error_grew", pair.error_grew);
  out.required("suspect", pair.suspect);
  out.required("left_out", pair.left_out);
  out.required("now_passes", pair.now_passes);
  out.required("remarks", pair.remarks);
  out.required("code", to_string(pair.code));
  for (const auto& [name, result] : {std::pair{"old", pair.before}, std::pair{"new", pair.after}}) {
    const JsonOut side = out.member(name);
    if (result == nullptr) continue;
    side.required("status", result->status);
    side.required("value", result->value());
    side.required("unit", result->unit);
    side.required("rounds", result->rounds.size());
    side.required("disturbed", result->disturbed);
    side.required("attempts", result->attempts);
  }
}

std::string comparison_json(const RunComparison& comparison) {
  return JsonOut::text(JsonOut::Layout::indented, [&](const JsonOut& root) {
    root.required("threshold_percent", comparison.threshold_percent);
    root.required("differences", comparison.changes);
    root.required("warnings", comparison.warnings);
    root.required("vanished_devices", comparison.vanished);
    root.required("cases", comparison.cases);
  });
}

namespace {

JunitSuite::Mark mark_for(const CaseVerdict& pair, bool strict) {
  using Mark = JunitSuite::Mark;
  if (pair.verdict == Verdict::broken) return Mark::error;
  if (pair.verdict == Verdict::regressed || (strict && pair.verdict == Verdict::inconclusive)) {
    return Mark::failure;
  }
  return pair.after != nullptr && pair.after->status == Status::ok ? Mark::passed : Mark::skipped;
}

}  // namespace

std::string comparison_junit(const RunComparison& comparison, bool strict) {
  JunitSuite suite{.obstacles = obstacles(comparison)};
  suite.properties.emplace_back("threshold_percent", to_string(number_value(comparison.threshold_percent)));
  for (const auto& device : comparison.devices) suite.properties.emplace_back("device", device);
  for (const auto& [what, before, after] : comparison.changes) {
    suite.properties.emplace_back(what, before + " -> " + after);
  }
  for (const auto& warning : comparison.warnings) suite.properties.emplace_back("warning", warning);
  for (const CaseVerdict& pair : comparison.cases) {
    if (pair.left_out) continue;
    const bool sustained = pair.rests_on_sustained();
    const std::string message = std::string(to_string(pair.verdict)) +
                                (sustained ? " under sustained load: " : ": ") +
                                side_text(pair.before, sustained) + " -> " +
                                side_text(pair.after, sustained) + " " + change_text(pair);
    suite.tests.push_back(
        {&pair.latest(), pair.label, mark_for(pair, strict), trimmed(message), pair.remarks});
  }
  return junit_xml(suite);
}

}  // namespace clgauge
