#include "results/result.hpp"

#include <algorithm>
#include <set>

#include "base/containers.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"

namespace clgauge {

std::string_view to_string(Status status) { return status_names.at(static_cast<size_t>(status)); }

bool is_failure(Status status) {
  return status != Status::ok && status != Status::unsupported && status != Status::not_run;
}

std::string parameters_text(const KernelParameters& parameters) {
  return join(parameters, " ",
              [](const auto& each) { return each.first + "=" + std::to_string(each.second); });
}

bool is_excused(const Result& result, const RunInfo& run) {
  return is_failure(result.status) && result.unproven &&
         std::ranges::count(run.selection.variants, result.bench_case.variant) == 0;
}

void Outcome::note(const std::string& text) { add_once(notes, text); }

void Outcome::mark_disturbed(const std::string& cause) {
  disturbed = true;
  add_once(disturbed_by, cause);
  note(std::string(disturbance_note) + cause);
}

std::vector<double> Result::round_values() const { return mapped(rounds, &Round::value); }

std::optional<double> Result::value() const {
  if (status != Status::ok || rounds.empty()) return std::nullopt;
  return median(round_values());
}

double Result::speed() const {
  const auto measured = value();
  if (!measured) return 0;
  return higher_is_better ? *measured : 1 / *measured;
}

std::optional<std::array<double, 2>> Result::interval() const {
  if (!value()) return std::nullopt;
  return median_interval(round_values());
}

std::optional<double> Result::share_of_limit() const {
  return limit && *limit > 0 && speed() > 0 ? std::optional{speed() / *limit} : std::nullopt;
}

bool Result::exceeds_limit() const {
  constexpr double measuring_error = 1.005;
  // Where the clock is unknown, a card may well run above the advertised one, but not by this much.
  constexpr double highest_boost = 1.25;
  return value() && higher_is_better && std::ranges::any_of(rounds, [&](const Round& round) {
           return round.limit ? round.value > measuring_error * *round.limit
                              : limit && *limit > 0 && round.value > highest_boost * *limit;
         });
}

std::optional<double> Result::value_with(const KernelParameters& parameters) const {
  const auto tried = std::ranges::find(alternatives, parameters, &Alternative::kernel_parameters);
  return tried != alternatives.end() ? std::optional{tried->value} : std::nullopt;
}

std::vector<std::string> Result::throttled() const {
  constexpr double least_loss = 0.01;
  std::set<std::string> reasons;
  std::vector<double> unthrottled;
  for (const Round& round : rounds) {
    reasons.insert(round.throttled_by.begin(), round.throttled_by.end());
    if (round.throttled_by.empty()) unthrottled.push_back(round.value);
  }
  if (2 * unthrottled.size() > rounds.size()) return {};
  if (!unthrottled.empty() && !rounds.front().sustained) {
    const double ratio = median(round_values()) / median(unthrottled);
    if ((higher_is_better ? ratio : 1 / ratio) > 1 - least_loss) return {};
  }
  return {reasons.begin(), reasons.end()};
}

void Result::add(Outcome outcome) {
  if (!is_open()) return;
  outcome.rounds.insert(outcome.rounds.begin(), rounds.begin(), rounds.end());
  if (check && outcome.check) {
    outcome.check->worst_error = std::max(outcome.check->worst_error, check->worst_error);
  }
  if (launches) {
    const Launches more = outcome.launches.value_or(Launches{});
    outcome.launches = {launches->timed + more.timed, launches->checked + more.checked,
                        launches->wrong + more.wrong};
  }
  outcome.disturbed |= disturbed;
  for (const auto& text : notes) outcome.note(text);
  for (const auto& cause : disturbed_by) outcome.mark_disturbed(cause);
  if (!outcome.memory) outcome.memory = memory;
  if (outcome.alternatives.empty()) outcome.alternatives = alternatives;
  if (outcome.code.empty()) outcome.code = code;
  for (size_t i = 0; i < std::min(code.size(), outcome.code.size()); ++i) {
    if (code[i].binary_hash != outcome.code[i].binary_hash) outcome.code[i].binary_hash.clear();
  }
  std::vector<double> limits;
  for (const Round& round : outcome.rounds) {
    if (round.limit) limits.push_back(*round.limit);
  }
  if (!limits.empty()) outcome.limit = median(limits);
  static_cast<Outcome&>(*this) = std::move(outcome);

  constexpr std::string_view throttling_note = "throttled by ";
  std::erase_if(notes, [&](const std::string& text) { return text.starts_with(throttling_note); });
  for (const auto& reason : throttled()) note(std::string(throttling_note) + reason);
}

}  // namespace clgauge
