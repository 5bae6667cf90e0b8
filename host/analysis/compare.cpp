#include "analysis/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <set>

#include "analysis/checklist.hpp"
#include "base/containers.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "results/device_match.hpp"

namespace clgauge {
namespace {

using Reason = Finding::Reason;

bool are_comparable(const Result& before, const Result& after) {
  return before.revision == after.revision && before.unit == after.unit &&
         before.higher_is_better == after.higher_is_better;
}

bool is_measured_twice(const CaseVerdict& pair) {
  return pair.before != nullptr && pair.after != nullptr && are_comparable(*pair.before, *pair.after) &&
         pair.before->status == Status::ok && pair.after->status == Status::ok && !pair.after->is_empty();
}

/// For a case of one revision that the new run does not fail.
Verdict verdict_of_statuses(Status before, Status after) {
  if (before == Status::ok) return after == Status::ok ? Verdict::incomparable : Verdict::broken;
  if (after == Status::ok) return before == Status::not_run ? Verdict::added : Verdict::fixed;
  return is_failure(before) ? Verdict::still_failing : Verdict::incomparable;
}

/// Where the new run chose other kernel parameters, what its trial of the old ones gave.
std::optional<double> with_old_choice(const Result& before, const Result& after) {
  return before.kernel_parameters != after.kernel_parameters ? after.value_with(before.kernel_parameters)
                                                             : std::nullopt;
}

/// Evenly spaced rounds that stand for one trial: their median is its value, and their mean is as uncertain
/// as one round.
std::vector<double> rounds_around(double trial, std::vector<double> rounds) {
  // The rounds are another kernel's, and the trial may have lost only because it was unlucky.
  constexpr double least_deviation = 0.01;
  const double deviation = std::max(least_deviation, robust_deviation(rounds) / median(rounds));
  const auto count = static_cast<double>(rounds.size());
  const double step = deviation * std::sqrt(12 / (count + 1));
  for (double place = (1 - count) / 2; double& value : rounds) value = trial * std::exp(step * place++);
  return rounds;
}

bool differ_in_source(const Result& before, const Result& after) {
  return !std::ranges::equal(before.kernels, after.kernels, {}, &KernelRecord::source_hash,
                             &KernelRecord::source_hash);
}

void remark_on_measurements(CaseVerdict& pair) {
  const Result& before = *pair.before;
  const Result& after = *pair.after;
  // The worst of many errors moves a little with the order of a sum; twice is another algorithm.
  pair.error_grew = before.check && after.check && after.check->worst_error > 2 * before.check->worst_error;
  if (pair.error_grew && before.check && after.check) {
    pair.remarks.push_back(fmt::format("the numerical error grew from {:.3g} to {:.3g}, of {:.3g} allowed",
                                       before.check->worst_error, after.check->worst_error,
                                       after.check->tolerance));
  }
  const auto trial = with_old_choice(before, after);
  if (!trial && differ_in_source(before, after)) pair.remarks.emplace_back("the kernel's source differs");
  if (before.kernel_parameters != after.kernel_parameters) {
    pair.remarks.push_back(fmt::format("the kernel parameters were {}, and are {}",
                                       parameters_text(before.kernel_parameters),
                                       parameters_text(after.kernel_parameters)));
  }
  if (trial) {
    pair.remarks.push_back(fmt::format("the change is that of the old parameters, which now give {:.4g} {}",
                                       *trial, after.unit));
  }
  if (before.tuned != after.tuned) {
    pair.remarks.emplace_back(before.tuned ? "only the old side is tuned" : "only the new side is tuned");
  }
  if (!after.throttled().empty()) {
    pair.remarks.push_back("the new side was throttled by " + join(after.throttled(), ", "));
  }
  if (before.rounds.back().timer != after.rounds.back().timer) pair.remarks.emplace_back("the timers differ");
}

const DeviceInfo& device_of(const Result& result, const Results& run) {
  return *std::ranges::find(run.devices, result.device, &DeviceInfo::id);
}

/// The two runs, and what their cases have in common.
struct Runs {
  const Results& before;
  const Results& after;

  /// Unless `-d` names it, `cpu:0` is only there for the speed-ups. A simulator is there for its checks.
  bool is_bystander(const Result& result) const {
    const DeviceInfo& device = device_of(result, after);
    return device.is_simulator || (device.is_host() && !is_named(device, after.run.device_selectors) &&
                                   !is_named(device, before.run.device_selectors));
  }
  /// What every new round must lose for that alone to be a regression.
  double large_loss(const Result& old_result, const Result& new_result) const {
    if (is_bystander(new_result)) return 100;
    // On a CPU, where the threads happen to run makes a short launch several times faster or slower.
    const bool is_luck = device_of(old_result, before).is_cpu() && launches_take_under(1e-3, old_result) &&
                         std::min(old_result.rounds.size(), new_result.rounds.size()) < recommended_rounds;
    return is_luck ? 90 : large_loss_percent;
  }
  /// Rounds that took turns met the same drift.
  bool took_turns() const { return !after.run.trial.empty() && after.run.trial == before.run.trial; }
};

std::vector<double> values_of(const Result& result, bool sustained) {
  return sustained ? sustained_values(result) : result.round_values();
}

std::vector<double> clocks_of(const Result& result) {
  std::vector<double> clocks;
  for (const Round& round : result.rounds) {
    if (round.clock_mhz > 0) clocks.push_back(round.clock_mhz.value_or(0));
  }
  return clocks;
}

RoundValues round_values(const Result& before, const Result& after, bool sustained, const Runs& runs) {
  RoundValues values{values_of(before, sustained), values_of(after, sustained), after.higher_is_better,
                     runs.large_loss(before, after), after.disturbed};
  if (const auto trial = with_old_choice(before, after)) {
    values.after = sustained ? std::vector<double>{} : rounds_around(*trial, values.after);
  } else if (!sustained) {
    values.clocks = {clocks_of(before), clocks_of(after)};
  }
  // Its few rounds are too noisy to gate on.
  if (runs.is_bystander(after) && !values.after.empty()) values.after = {median(values.after)};
  return values;
}

/// Gives a judgement to each speed that both sides have.
void judge_speeds(RunComparison& comparison, const Runs& runs) {
  struct Kind {
    std::string device;
    bool host_bound;
    bool sustained;
    auto operator<=>(const Kind&) const = default;
  };
  std::map<Kind, std::pair<std::vector<CaseVerdict*>, std::vector<RoundValues>>> cohorts;
  size_t tests = 0;
  size_t tests_on_host = 0;
  for (CaseVerdict& pair : comparison.cases) {
    if (pair.left_out || !is_measured_twice(pair)) continue;
    const Result& after = *pair.after;
    const bool host_bound = is_host_bound(*pair.before, device_of(*pair.before, runs.before));
    for (const bool sustained : {false, true}) {
      RoundValues values = round_values(*pair.before, after, sustained, runs);
      if (values.before.empty() || values.after.empty()) continue;
      const bool is_testable = std::min(values.before.size(), values.after.size()) > 1;
      if (is_testable) ++tests;
      if (is_testable && host_bound) ++tests_on_host;
      auto& [pairs, all_values] = cohorts[{after.device, host_bound, sustained}];
      pairs.push_back(&pair);
      all_values.push_back(std::move(values));
    }
  }
  // The shards of a run share its chance of a false alarm.
  const size_t shards = std::clamp<uint64_t>(runs.after.run.selection.shards, 1, 10'000);
  for (auto& [kind, members] : cohorts) {
    const double allowance = kind.host_bound && !runs.took_turns() ? host_drift_percent : 0;
    const Cohort cohort(std::move(members.second),
                        {comparison.threshold_percent, std::max<size_t>(tests * shards, 1), allowance,
                         std::max<size_t>(tests_on_host * shards, 1)});
    for (size_t i = 0; CaseVerdict * pair : members.first) {
      (kind.sustained ? pair->sustained : pair->speed) = cohort.judgement(i++);
    }
  }
}

/// Empty where the figures say it all.
std::string explanation(const Judgement& speed) {
  if (speed.reason == Reason::large_loss) {
    return fmt::format("every new round lost {:g}% or more{}", large_loss_percent,
                       speed.verdict == Verdict::regressed ? "" : ", but was disturbed; measure it again");
  }
  if (speed.reason == Reason::medians_disagree) {
    return "the medians and the means of the rounds lie on either side of the threshold";
  }
  if (speed.reason == Reason::within_allowance) {
    return fmt::format("it depends on the host, and may drift by {:g}% between runs; ab can settle it",
                       host_drift_percent);
  }
  if (speed.verdict != Verdict::inconclusive) return "";
  return speed.rounds_needed ? fmt::format("{} rounds a side would settle it", *speed.rounds_needed)
                             : "too near the threshold for 1000 rounds to settle";
}

bool is_suspect(const std::optional<Judgement>& speed, double threshold_percent) {
  if (!speed || speed->verdict != Verdict::inconclusive || speed->reason == Reason::within_allowance) {
    return false;
  }
  // Single rounds often differ by more than the threshold.
  return -speed->change_percent > std::max(threshold_percent, speed->interval ? 0 : host_drift_percent);
}

void decide_by_speed(CaseVerdict& pair, const Judgement& speed, double threshold_percent, const Runs& runs) {
  pair.verdict = speed.verdict;
  pair.suspect = pair.verdict == Verdict::inconclusive && !runs.is_bystander(*pair.after) &&
                 (is_suspect(pair.speed, threshold_percent) || is_suspect(pair.sustained, threshold_percent));
  pair.leapt = pair.verdict == Verdict::inconclusive && !runs.is_bystander(*pair.after) &&
               (100 + speed.change_percent) * (100 - large_loss_percent) >= 100 * 100;
  if (pair.leapt) pair.remarks.emplace_back("a gain of this size can be work that the driver drops");
  if (const std::string text = explanation(speed); !text.empty()) pair.remarks.push_back(text);
  if (pair.speed && pair.sustained) {
    pair.remarks.push_back(fmt::format("the burst speed changed by {:+.1f}%, and the sustained by {:+.1f}%",
                                       pair.speed->change_percent, pair.sustained->change_percent));
  }
  const DeviceInfo& old_device = device_of(*pair.before, runs.before);
  const DeviceInfo& new_device = device_of(*pair.after, runs.after);
  const bool same_version = old_device.driver == new_device.driver &&
                            old_device.platform == new_device.platform && old_device.name == new_device.name;
  const CodeChange code = code_change(*pair.before, *pair.after,
                                      same_version && old_device.driver_file == new_device.driver_file &&
                                          runs.before.run.environment == runs.after.run.environment,
                                      same_version);
  pair.code = code.kind;
  if (!code.text.empty() && (pair.verdict == Verdict::regressed || pair.suspect))
    pair.remarks.push_back(code.text);
  remark_on_measurements(pair);
}

/// For a case of the new run whose speed cannot be compared.
void decide_by_status(CaseVerdict& pair) {
  const bool is_revised = pair.before != nullptr && !are_comparable(*pair.before, *pair.after);
  const Status status = pair.after->status;
  if (is_failure(status)) {
    const bool failed_before = pair.before != nullptr && is_failure(pair.before->status);
    pair.verdict = failed_before ? Verdict::still_failing : Verdict::broken;
  } else if (pair.before == nullptr) {
    pair.verdict = Verdict::added;
  } else if (pair.after->unchecked && pair.after->differences.empty()) {
    pair.verdict = Verdict::incomparable;  // The device had no part in that.
  } else {
    pair.verdict = is_revised ? Verdict::incomparable : verdict_of_statuses(pair.before->status, status);
  }
  if (pair.verdict == Verdict::still_failing && pair.before->status != status) {
    pair.remarks.push_back(fmt::format("it fails in another way: it was {}, and is now {}",
                                       to_string(pair.before->status), to_string(status)));
  }
  if (is_revised) {
    pair.remarks.push_back(fmt::format("it was revision {} in {}, and is revision {} in {}",
                                       pair.before->revision, pair.before->unit, pair.after->revision,
                                       pair.after->unit));
  }
}

void decide(CaseVerdict& pair, const Criteria& criteria, const Runs& runs) {
  if (pair.after == nullptr || pair.left_out) {
    pair.verdict = Verdict::missing;
    return;
  }
  if (const auto& speed = pair.deciding()) {
    decide_by_speed(pair, *speed, criteria.threshold_percent, runs);
  } else {
    decide_by_status(pair);
  }
  const KnownFailures::Rule* rule = criteria.known.find(pair.after->bench_case);
  std::ranges::copy(remarks_on(*pair.after, rule), std::back_inserter(pair.remarks));
  pair.has_rule = rule != nullptr;
  pair.now_passes = passes_unexpectedly(*pair.after, rule);
  const bool fails = pair.verdict == Verdict::broken || pair.verdict == Verdict::still_failing;
  // An unproven kernel that was right before has proved itself on that device.
  const bool has_excuse = is_excused(*pair.after, runs.after.run) &&
                          (pair.before == nullptr || pair.before->status != Status::ok);
  if (fails && (pair.has_rule || has_excuse) && pair.after->status != Status::not_run)
    pair.verdict = Verdict::known_failure;
}

/// `new_ids` has the old devices that the new run has.
void mark_left_out(RunComparison& comparison, const Runs& runs, const KnownFailures& known,
                   const std::map<std::string, std::string>& new_ids) {
  const Selection& selection = runs.after.run.selection;
  const CaseFilter filter(selection, runs.before.benchmarks);
  const bool was_replanned =
      runs.after.run.suite != runs.before.run.suite ||
      (!selection.settings.empty() &&
       !std::ranges::is_permutation(selection.settings, runs.before.run.selection.settings));
  for (CaseVerdict& pair : comparison.cases) {
    const Result& result = pair.latest();
    pair.left_out = known.expects(Expectation::skip, result.bench_case);
    if (pair.after != nullptr) continue;
    pair.left_out |=
        was_replanned ||
        (result.bench_case.params.contains("input") && runs.after.run.input != runs.before.run.input) ||
        !filter.admits(result.bench_case) ||
        (!new_ids.contains(result.device) &&
         was_left_out(device_of(result, runs.before), runs.after.run, runs.after.devices));
  }
}

/// Marks the cases of the baseline that the new run should have repeated, and whose speeds are not compared.
void mark_unjudged(RunComparison& comparison, const Runs& runs,
                   const std::map<std::string, std::string>& new_ids) {
  // A machine with other cores, or a study with another best setting, solves the same problem in another
  // case.
  std::set<std::pair<std::string, Case>> solved;
  for (const Result& result : runs.after.results)
    solved.emplace(result.device, runs.after.benchmarks.without_settings(result.bench_case));
  for (CaseVerdict& pair : comparison.cases) {
    const Result* before = pair.before;
    if (before == nullptr || pair.left_out || before->status == Status::unsupported ||
        !new_ids.contains(before->device))
      continue;
    if (pair.after == nullptr) {
      pair.unjudged = !solved.contains(
          {new_ids.at(before->device), runs.before.benchmarks.without_settings(before->bench_case)});
    } else if (pair.after->status == Status::ok && !runs.is_bystander(*pair.after)) {
      pair.unjudged = before->status == Status::not_run ||
                      (before->status == Status::ok && !are_comparable(*before, *pair.after));
    }
  }
}

/// Returns the new id of each old device that has one.
std::map<std::string, std::string> pair_devices(const Results& old_run, const Results& new_run,
                                                RunComparison& comparison) {
  std::map<std::string, std::string> new_ids;
  const auto matches = match_devices(old_run.devices, new_run.devices);
  for (size_t i = 0; i < matches.size(); ++i) {
    const DeviceInfo& before = old_run.devices[i];
    const auto& match = matches[i];
    if (!match) {
      if (!was_left_out(before, new_run.run, new_run.devices))
        comparison.vanished.push_back(before.id + " " + before.name);
      continue;
    }
    const DeviceInfo& after = new_run.devices[match->index];
    new_ids[before.id] = after.id;
    comparison.devices.push_back(fmt::format("{} {}, {}{}", after.id, after.name, after.driver,
                                             before.id == after.id ? "" : " (was " + before.id + ")"));
    add_differences(comparison.changes, before, after);
    if (match->by_elimination) {
      comparison.warnings.push_back(
          fmt::format("'{}' is compared with '{}' only because each is the last {} device on its side",
                      before.name, after.name, after.backend));
    }
  }
  return new_ids;
}

void note_kernels(RunComparison& comparison) {
  size_t retuned = 0;
  size_t mixed = 0;
  size_t rewritten = 0;
  for (const CaseVerdict& pair : comparison.cases) {
    if (!pair.speed || with_old_choice(*pair.before, *pair.after)) continue;
    if (pair.before->kernel_parameters != pair.after->kernel_parameters) ++retuned;
    if (pair.before->tuned != pair.after->tuned) ++mixed;
    if (differ_in_source(*pair.before, *pair.after)) ++rewritten;
  }
  if (retuned > 0) {
    comparison.changes.push_back(
        {"tuning", "one set of kernel parameters", "another, in " + counted(retuned, "case")});
  }
  if (mixed > 0) {
    comparison.warnings.push_back("tuned results are compared with default ones, in " +
                                  counted(mixed, "case"));
  }
  if (rewritten > 0) {
    comparison.changes.push_back({"kernels", "one source", "another, in " + counted(rewritten, "case")});
  }
}

void warn_of_gaps(RunComparison& comparison, const Runs& runs) {
  std::map<std::string, size_t> fewest;
  size_t revised = 0;
  for (const CaseVerdict& pair : comparison.cases) {
    if (pair.verdict == Verdict::incomparable && !are_comparable(*pair.before, *pair.after)) ++revised;
    if (!pair.speed || runs.is_bystander(*pair.after)) continue;
    const size_t rounds = std::min(pair.before->rounds.size(), pair.after->rounds.size());
    if (rounds >= recommended_rounds) continue;
    size_t& known = fewest.emplace(pair.after->device, rounds).first->second;
    known = std::min(known, rounds);
  }
  for (const auto& [device, rounds] : fewest) {
    comparison.warnings.push_back(fmt::format(
        "{} has only {} on a side, which {}; use {} rounds or more", device, counted(rounds, "round"),
        rounds == 1 ? fmt::format("shows no loss under {:g}%", large_loss_percent)
                    : "will miss small regressions",
        recommended_rounds));
  }
  if (revised > 0) {
    comparison.warnings.push_back(
        fmt::format("{} incomparable, as the benchmark has another revision; record a new baseline",
                    counted(revised, "case") + (revised == 1 ? " is" : " are")));
  }
}

std::vector<std::string> disturbances_of(const Result& result) {
  if (!result.disturbed) return {};
  return result.disturbed_by.empty() ? std::vector<std::string>{"something else that used it"}
                                     : result.disturbed_by;
}

/// They bear on speeds alone.
void warn_of_disturbances(RunComparison& comparison) {
  std::map<std::array<std::string, 3>, size_t> cases_by_side_device_and_cause;
  for (CaseVerdict& pair : comparison.cases) {
    if (!pair.speed) continue;
    std::map<std::string, std::string> sides_by_cause;
    for (const auto& [side, result] :
         {std::pair<std::string, const Result*>{"old", pair.before}, {"new", pair.after}}) {
      for (const auto& cause : disturbances_of(*result)) {
        std::string& sides = sides_by_cause[cause];
        sides = sides.empty() ? "the " + side + " side was" : "both sides were";
        ++cases_by_side_device_and_cause[{side, result->device, cause}];
      }
    }
    pair.disturbed = !sides_by_cause.empty();
    for (const auto& [cause, sides] : sides_by_cause) {
      pair.remarks.push_back(fmt::format("{} disturbed by {}", sides, cause));
    }
  }
  for (const auto& [where, cases] : cases_by_side_device_and_cause) {
    comparison.warnings.push_back(
        fmt::format("in the {} run, {} was disturbed by {}, so {} may read too slow there", where[0],
                    where[1], where[2], counted(cases, "case")));
  }
}

}  // namespace

bool was_left_out(const DeviceInfo& device, const RunInfo& run, const std::vector<DeviceInfo>& its_devices) {
  const auto asks_for_it = [&](const std::string& selector) {
    // An id that the run has names whichever device now holds it.
    return selects(selector, device) &&
           std::ranges::count(its_devices, lower_case(selector), &DeviceInfo::id) == 0;
  };
  return !run.device_selectors.empty() && std::ranges::none_of(run.device_selectors, asks_for_it);
}

size_t RunComparison::count_unjudged() const {
  return std::ranges::count(cases, true, &CaseVerdict::unjudged);
}

size_t RunComparison::count(Verdict verdict) const {
  return std::ranges::count(cases, verdict, &CaseVerdict::verdict);
}

bool RunComparison::compared_anything() const {
  const auto is_compared = [](const CaseVerdict& pair) {
    return pair.speed || pair.verdict == Verdict::fixed || pair.verdict == Verdict::known_failure;
  };
  const auto is_measured = [](const CaseVerdict& pair) {
    return !pair.left_out && pair.latest().status == Status::ok;
  };
  return std::ranges::any_of(cases, is_compared) ||
         (new_is_shard && std::ranges::none_of(cases, is_measured));
}

RunComparison compare_runs(const Results& old_run, const Results& new_run, const Criteria& criteria) {
  const Runs runs{old_run, new_run};
  RunComparison comparison{.threshold_percent = criteria.threshold_percent,
                           .strict = criteria.strict,
                           .new_is_complete = new_run.complete,
                           .new_omissions = new_run.run.omissions,
                           .new_is_shard = new_run.run.selection.shards > 1};
  const auto new_ids = pair_devices(old_run, new_run, comparison);

  std::map<std::pair<std::string, Case>, size_t> positions;
  for (const Result& result : new_run.results) {
    positions[{result.device, result.bench_case}] = comparison.cases.size();
    comparison.cases.push_back({.after = &result});
  }
  for (const Result& result : old_run.results) {
    const auto position = new_ids.contains(result.device)
                              ? positions.find({new_ids.at(result.device), result.bench_case})
                              : positions.end();
    (position != positions.end() ? comparison.cases[position->second] : comparison.cases.emplace_back())
        .before = &result;
  }

  for (CaseVerdict& pair : comparison.cases) {
    const BenchmarkTable& benchmarks = (pair.after != nullptr ? new_run : old_run).benchmarks;
    pair.label = benchmarks.label(pair.latest().bench_case);
    pair.is_generated = benchmarks.numbering_axis(pair.latest().bench_case) != nullptr;
  }

  mark_left_out(comparison, runs, criteria.known, new_ids);
  mark_unjudged(comparison, runs, new_ids);
  judge_speeds(comparison, runs);
  for (CaseVerdict& pair : comparison.cases) decide(pair, criteria, runs);
  std::ranges::stable_sort(comparison.cases, {}, &CaseVerdict::verdict);

  add_differences(comparison.changes, old_run.run, new_run.run);
  note_kernels(comparison);
  warn_of_disturbances(comparison);
  warn_of_gaps(comparison, runs);
  if (!old_run.complete) comparison.warnings.emplace_back("the old run is incomplete");
  return comparison;
}

}  // namespace clgauge
