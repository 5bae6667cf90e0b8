#include "results/generated_cases.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

#include "base/text.hpp"

namespace clgauge {
namespace {

using Group = std::vector<const Result*>;

/// The shortest kernel speaks for the others.
Result one_failure(const Group& group, const std::string& axis) {
  Result all = **std::ranges::min_element(
      group, {}, [](const Result* result) { return result->finding ? result->finding->source.size() : 0; });
  all.bench_case.params[axis] = first_few(
      mapped(group, [&](const Result* result) { return to_string(result->bench_case.params.at(axis)); }),
      ",");
  all.cases = group.size();
  return all;
}

/// Of those in `family` that did not fail. Its name is the same on every device.
Result one_result(const Group& group, const Group& family, const std::string& axis) {
  const auto passed = std::ranges::find(group, Status::ok, &Result::status);
  Result all = passed != group.end() ? **passed : *group.front();
  all.bench_case.params[axis] = to_string(family.front()->bench_case.params.at(axis)) + ".." +
                                to_string(family.back()->bench_case.params.at(axis));
  all.rounds.clear();
  all.cases = 0;
  std::map<std::string, size_t> left_out;
  for (const Result* result : group) {
    if (const auto value = result->value()) all.rounds.push_back({.value = *value});
    if (result->status == all.status) {
      ++all.cases;
    } else {
      ++left_out[result->message];
    }
  }
  if (all.status == Status::ok) all.note(fmt::format("the median of the {} that passed", all.cases));
  for (const auto& [reason, count] : left_out) all.note(fmt::format("{} unsupported: {}", count, reason));
  return all;
}

void add_condensed(std::vector<Result>& results, Group family, const std::string& axis) {
  if (family.size() == 1) return results.push_back(*family.front());
  std::ranges::sort(family, {}, [&](const Result* result) { return result->bench_case.params.at(axis); });
  std::map<std::pair<Status, std::string>, Group> groups;
  for (const Result* result : family) {
    const Status status = result->status == Status::unsupported ? Status::ok : result->status;
    groups[{status, result->finding ? result->finding->construct : ""}].push_back(result);
  }
  for (const auto& [ending, group] : groups)
    results.push_back(ending.first == Status::ok ? one_result(group, family, axis)
                                                 : one_failure(group, axis));
}

}  // namespace

std::string first_few(std::vector<std::string> names, std::string_view separator) {
  const size_t all = names.size();
  names.resize(std::min<size_t>(all, 6));
  return join(names, separator) + (all > names.size() ? fmt::format(" and {} more", all - names.size()) : "");
}

Results condensed(Results results) {
  std::vector<Result> kept;
  std::map<std::tuple<std::string, Case, std::string>, Group> families;
  for (Result& result : results.results) {
    if (const AxisInfo* axis = results.benchmarks.numbering_axis(result.bench_case)) {
      Case rest = result.bench_case;
      rest.params.erase(axis->name);
      families[{result.device, rest, axis->name}].push_back(&result);
    } else {
      kept.push_back(std::move(result));
    }
  }
  for (const auto& [key, family] : families) add_condensed(kept, family, std::get<2>(key));
  results.results = std::move(kept);
  return results;
}

}  // namespace clgauge
