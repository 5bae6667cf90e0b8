#include "analysis/checklist.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/text.hpp"

namespace clgauge {
namespace {

Standing standing_of(const Result& result, const RunInfo& run, const KnownFailures::Rule* rule) {
  if (is_failure(result.status))
    return rule != nullptr || is_excused(result, run) ? Standing::known_failure : Standing::failed;
  if (result.status == Status::not_run) return Standing::not_run;
  if (result.status == Status::unsupported) return Standing::unsupported;
  return passes_unexpectedly(result, rule) ? Standing::now_passes : Standing::passed;
}

std::string rule_remark(const Result& result, const KnownFailures::Rule& rule) {
  if (passes_unexpectedly(result, &rule))
    return "it now passes, though " + rule.place + " expects it to fail";
  const std::string source = rule.place + (rule.comment.empty() ? "" : ", " + rule.comment);
  if (rule.expectation != Expectation::flaky) return "expected to fail (" + source + ")";
  // Without retries, a case stops at its first failure.
  const uint64_t failed = is_failure(result.status) ? 1 : 0;
  const Attempts attempts = result.attempts.value_or(Attempts{result.rounds.size() + failed, failed});
  if (attempts.total == 0) return "flaky (" + source + ")";
  return fmt::format(
      "flaky: it failed {} of {}, {:.0f}% ({})", attempts.failed, counted(attempts.total, "attempt"),
      100 * static_cast<double>(attempts.failed) / static_cast<double>(attempts.total), source);
}

}  // namespace

std::string_view to_string(Standing standing) {
  constexpr std::array names{"failed", "not_run", "now_passes", "known_failure", "unsupported", "passed"};
  return names.at(static_cast<size_t>(standing));
}

size_t Checklist::count(Standing standing) const {
  return std::ranges::count(items, standing, &Item::standing);
}

bool Checklist::measured_nothing() const {
  return run->run.selection.shards <= 1 &&
         count(Standing::unsupported) + count(Standing::not_run) == items.size();
}

Checklist check_run(const Results& run, const KnownFailures& known) {
  Checklist list{&run};
  for (const Result& result : run.results) {
    const KnownFailures::Rule* rule = known.find(result.bench_case);
    list.items.push_back({&result, run.benchmarks.label(result.bench_case),
                          standing_of(result, run.run, rule), rule != nullptr, remarks_on(result, rule)});
  }
  std::ranges::stable_sort(list.items, {}, &Checklist::Item::standing);
  return list;
}

std::string first_compiler_error(const Result& result) {
  constexpr size_t longest = 300;
  if (result.status != Status::build_failed) return "";
  const auto lines = split(result.log, '\n');
  // Clang and NVRTC write "error:", and a warning may quote a line of source that has the bare word.
  for (const char* mark : {"error:", "error", ""}) {
    for (const std::string& line : lines) {
      if (!trimmed(line).empty() && lower_case(line).find(mark) != std::string::npos) {
        return trimmed(line).substr(0, longest);
      }
    }
  }
  return "";
}

bool passes_unexpectedly(const Result& result, const KnownFailures::Rule* rule) {
  return result.status == Status::ok && rule != nullptr && rule->expectation == Expectation::fail;
}

std::vector<std::string> remarks_on(const Result& result, const KnownFailures::Rule* rule) {
  std::vector<std::string> remarks{result.finding ? "reduced to " + result.finding->construct : "",
                                   result.message, first_compiler_error(result),
                                   rule != nullptr ? rule_remark(result, *rule) : ""};
  std::erase(remarks, "");
  return remarks;
}

}  // namespace clgauge
