#include "analysis/verdict.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/statistics.hpp"

namespace clgauge {
namespace {

using Side = Cohort::Side;
using Summary = Cohort::Summary;
using Reason = Finding::Reason;
using Series = std::vector<double>;
/// Of the old side, and of the new.
using Sides = std::array<Series, 2>;

constexpr size_t most_rounds_suggested = 1000;
/// What a warmer machine or another step of the clock may explain, as a log ratio.
constexpr double most_drift = 0.01;
/// Fewer cases have nothing to lend each other.
constexpr size_t fewest_peers = 8;
/// The weight of the cohort's variance in that of one side of a case, in degrees of freedom.
constexpr double borrowed_freedom = 2;

/// Subtracts the mean, and returns it.
double centre(Series& values) {
  const double average = mean(values);
  for (double& value : values) value -= average;
  return average;
}

/// Over the length of `b`.
double dot(const Series& a, const Series& b) {
  return std::inner_product(b.begin(), b.end(), a.begin(), 0.0);
}

/// How much faster than usual the cases were in each of the rounds that they all have.
class CommonLevels {
 public:
  explicit CommonLevels(const std::vector<const Sides*>& peers)
      : others_(static_cast<double>(peers.size()) - 1) {
    if (peers.size() < fewest_peers) return;
    std::array<size_t, 2> shared{SIZE_MAX, SIZE_MAX};
    for (const Sides* logs : peers) {
      shared = {std::min(shared[0], (*logs)[0].size()), std::min(shared[1], (*logs)[1].size())};
    }
    if (std::min(shared[0], shared[1]) < 3) return;
    totals_ = {Series(shared[0]), Series(shared[1])};
    for (const Sides* logs : peers) add(totals_, *logs, 1);
  }

  bool exist() const { return !totals_[0].empty(); }

  /// As the peers other than this one show them.
  Sides without(const Sides& logs) const {
    Sides levels = totals_;
    add(levels, logs, -1);
    for (Series& side : levels) {
      for (double& level : side) level /= others_;
    }
    return levels;
  }

 private:
  /// The limit keeps a noisy case, or one that has really changed, from outvoting the rest.
  static void add(Sides& totals, const Sides& logs, double sign) {
    const double usual = median(logs[0]);
    for (const size_t side : {0, 1}) {
      for (size_t round = 0; round < totals.at(side).size(); ++round) {
        totals.at(side)[round] += sign * std::clamp(logs.at(side)[round] - usual, -most_drift, most_drift);
      }
    }
  }

  Sides totals_;
  double others_;
};

/// Takes out of a case's deviations the part that follows the levels, and returns what that part does to the
/// difference of its means. Levels that would explain more than drift can are left in.
double remove_levels(Sides& deviations, Sides levels) {
  // The levels are an average, in which cases that do not follow the clock dilute those that do.
  constexpr double steepest = 3;
  const double change = centre(levels[1]) - centre(levels[0]);
  const double spread = dot(levels[0], levels[0]) + dot(levels[1], levels[1]);
  if (spread < 1e-12) return 0;
  const double slope =
      std::clamp((dot(deviations[0], levels[0]) + dot(deviations[1], levels[1])) / spread, 0.0, steepest);
  if (std::abs(slope * change) > most_drift) return 0;
  for (const size_t side : {0, 1}) {
    for (size_t round = 0; round < levels.at(side).size(); ++round) {
      deviations.at(side)[round] -= slope * levels.at(side)[round];
    }
  }
  return slope * change;
}

bool is_testable(const Summary& summary) { return std::min(summary.before.rounds, summary.after.rounds) > 1; }

Summary summarise(Sides logs, const Sides& clocks, const CommonLevels& levels) {
  Summary summary{{.rounds = static_cast<double>(logs[0].size())},
                  {.rounds = static_cast<double>(logs[1].size())}};
  const bool has_clocks = clocks[0].size() == logs[0].size() && clocks[1].size() == logs[1].size() &&
                          std::min(logs[0].size(), logs[1].size()) >= 3;
  const bool has_levels = (has_clocks || levels.exist()) && is_testable(summary);
  Sides own_levels = has_levels && !has_clocks ? levels.without(logs) : Sides{};
  if (has_clocks) own_levels = {log_speeds(clocks[0], true), log_speeds(clocks[1], true)};
  summary.before.mean = centre(logs[0]);
  summary.after.mean = centre(logs[1]);
  if (has_levels) summary.level_shift = remove_levels(logs, own_levels);
  for (size_t i = 0; Side * side : {&summary.before, &summary.after}) {
    // The two sides share the degree of freedom that the slope costs.
    side->freedom = side->rounds - (has_levels ? 1.5 : 1);
    side->variance = dot(logs.at(i), logs.at(i)) / std::max(side->freedom, 1.0);
    ++i;
  }
  return summary;
}

/// Moves each variance towards the cohort's upper quartile. The median would flatter the noisier half.
void moderate(const std::vector<Summary*>& peers, Side Summary::* of_side) {
  if (peers.size() < fewest_peers) return;
  Series variances;
  for (const Summary* summary : peers) variances.push_back((summary->*of_side).variance);
  std::ranges::sort(variances);
  const double prior = variances[(variances.size() - 1) * 3 / 4];
  for (Summary* summary : peers) {
    Side& side = summary->*of_side;
    side.variance =
        (side.freedom * side.variance + borrowed_freedom * prior) / (side.freedom + borrowed_freedom);
    side.freedom += borrowed_freedom;
  }
}

/// Welch's test of the log ratio, for two rounds a side or more.
class Welch {
 public:
  explicit Welch(const Summary& summary)
      : difference_(summary.after.mean - summary.before.mean),
        drift_(summary.drift),
        without_levels_(difference_ - summary.level_shift) {
    const Side& before = summary.before;
    const Side& after = summary.after;
    // Rounds that agree to the last digit come from a coarse timer, and not from a perfect machine.
    constexpr double least_variance = 1e-12;
    const double a = std::max(before.variance, least_variance) / before.rounds;
    const double b = std::max(after.variance, least_variance) / after.rounds;
    error_ = std::sqrt(a + b);
    // A short side that happens to agree with itself would borrow the long side's degrees of freedom.
    freedom_ = std::min((a + b) * (a + b) / (a * a / before.freedom + b * b / after.freedom),
                        2 * std::min(before.freedom, after.freedom));
  }

  std::pair<double, double> interval() const {
    const double margin = t_beyond(0.025, freedom_) * error_;
    return {percent_of(std::min(difference_, without_levels_) - margin),
            percent_of(std::max(difference_, without_levels_) + margin)};
  }

  Verdict verdict(const Rule& rule) const {
    if (std::abs(percent_of(difference_)) > rule.threshold_percent) {
      const double sign = std::copysign(1.0, difference_);
      const double own_change =
          std::min({sign * difference_, sign * (difference_ - drift_), sign * without_levels_});
      // With the Bonferroni correction for the number of cases.
      const auto exceeds = [&](double percent, size_t cases) {
        return chance_beyond(own_change + std::log1p(-percent / 100)) <
               false_alarms_per_look / static_cast<double>(cases);
      };
      if (!exceeds(0, rule.cases) || !exceeds(rule.allowance_percent, rule.cases_with_allowance))
        return Verdict::inconclusive;
      return difference_ < 0 ? Verdict::regressed : Verdict::improved;
    }
    const double share = rule.threshold_percent / 100;
    const double margin = std::min(std::log1p(share) - std::max(difference_, without_levels_),
                                   std::min(difference_, without_levels_) - std::log1p(-share));
    return chance_beyond(margin) <= 0.025 ? Verdict::same : Verdict::inconclusive;
  }

 private:
  double chance_beyond(double distance) const { return chance_beyond_t(distance / error_, freedom_); }

  double difference_;
  double drift_;
  double without_levels_;
  double error_;
  double freedom_;
};

std::optional<size_t> rounds_to_settle(Summary summary, const Rule& rule) {
  size_t too_few = static_cast<size_t>(std::min(summary.before.rounds, summary.after.rounds));
  const auto settles = [&](size_t rounds) {
    for (Side* side : {&summary.before, &summary.after}) {
      side->freedom += static_cast<double>(rounds) - side->rounds;
      side->rounds = static_cast<double>(rounds);
    }
    return Welch(summary).verdict(rule) != Verdict::inconclusive;
  };
  size_t enough = most_rounds_suggested;
  if (too_few >= enough || !settles(enough)) return std::nullopt;
  while (enough - too_few > 1) {
    const size_t middle = (too_few + enough) / 2;
    (settles(middle) ? enough : too_few) = middle;
  }
  return enough;
}

/// Each new round is held against the old median, or the old round of its own rank if that is faster: where
/// some rounds are much faster than the rest, they are so on both sides.
bool every_round_lost_much(const RoundValues& values) {
  Series before = log_speeds(values.before, values.higher_is_better);
  Series after = log_speeds(values.after, values.higher_is_better);
  std::ranges::sort(before);
  std::ranges::sort(after);
  const double usual = median(before);
  const double loss = std::log1p(-values.large_loss / 100) + 1e-9;
  for (size_t rank = 0; rank < after.size(); ++rank) {
    const double counterpart = before[(2 * rank + 1) * before.size() / (2 * after.size())];
    if (after[rank] > std::max(usual, after.size() > 1 ? counterpart : usual) + loss) return false;
  }
  return true;
}

}  // namespace

std::string_view to_string(Verdict verdict) {
  constexpr std::array names{"broken",  "regressed",     "inconclusive",  "improved",
                             "fixed",   "known_failure", "still_failing", "incomparable",
                             "missing", "added",         "same"};
  return names.at(static_cast<size_t>(verdict));
}

Cohort::Cohort(std::vector<RoundValues> cases, const Rule& rule) : cases_(std::move(cases)), rule_(rule) {
  std::vector<Sides> logs;
  logs.reserve(cases_.size());
  std::vector<const Sides*> peers_logs;
  for (const RoundValues& values : cases_) {
    logs.push_back({log_speeds(values.before, values.higher_is_better),
                    log_speeds(values.after, values.higher_is_better)});
    if (std::min(values.before.size(), values.after.size()) > 1) peers_logs.push_back(&logs.back());
  }
  const CommonLevels levels(peers_logs);

  summaries_.reserve(cases_.size());
  std::vector<Summary*> peers;
  Series changes;
  for (Sides& own : logs) {
    Summary& summary =
        summaries_.emplace_back(summarise(std::move(own), cases_[summaries_.size()].clocks, levels));
    if (!is_testable(summary)) continue;
    peers.push_back(&summary);
    changes.push_back(summary.after.mean - summary.before.mean);
  }
  if (peers.empty()) return;
  moderate(peers, &Summary::before);
  moderate(peers, &Summary::after);
  const double limit = std::min(most_drift, rule.threshold_percent / 100);
  // The median would be that of the cases that follow the clock, or of those that do not, and fail the
  // others.
  std::ranges::sort(changes);
  const size_t quarter = changes.size() / 4;
  for (Summary* summary : peers) {
    const bool is_slower = summary->after.mean < summary->before.mean;
    summary->drift = std::clamp(changes[is_slower ? quarter : changes.size() - 1 - quarter],
                                std::log1p(-limit), std::log1p(limit));
  }
}

Finding Cohort::finding(size_t index) const {
  const RoundValues& values = cases_.at(index);
  const Summary& summary = summaries_[index];
  const double ratio = median(values.after) / median(values.before);
  const double change = 100 * ((values.higher_is_better ? ratio : 1 / ratio) - 1);
  const Verdict beyond = change < 0 ? Verdict::regressed : Verdict::improved;
  const Verdict of_medians = std::abs(change) > rule_.threshold_percent ? beyond : Verdict::same;
  const Verdict of_test = is_testable(summary) ? Welch(summary).verdict(rule_) : Verdict::inconclusive;

  if (of_test == of_medians) return {of_test, change};
  if (of_medians == Verdict::regressed && every_round_lost_much(values)) {
    const bool is_proven = !values.disturbed || values.after.size() >= recommended_rounds;
    return {is_proven ? Verdict::regressed : Verdict::inconclusive, change, Reason::large_loss};
  }
  if (of_test != Verdict::inconclusive) return {Verdict::inconclusive, change, Reason::medians_disagree};
  const bool is_allowed =
      of_medians != Verdict::same && std::abs(std::log(ratio)) <= -std::log1p(-rule_.allowance_percent / 100);
  return {Verdict::inconclusive, change, is_allowed ? Reason::within_allowance : Reason::test};
}

Judgement Cohort::judgement(size_t index) const {
  Judgement judgement{finding(index)};
  const Summary& summary = summaries_[index];
  if (judgement.verdict == Verdict::inconclusive && judgement.reason == Reason::test) {
    judgement.rounds_needed = is_testable(summary) ? rounds_to_settle(summary, rule_) : recommended_rounds;
  }
  if (is_testable(summary)) {
    // A stray round can take the means' interval away from the medians. A wider one is still a 95% interval.
    const auto [low, high] = Welch(summary).interval();
    judgement.interval = {std::min(low, judgement.change_percent), std::max(high, judgement.change_percent)};
  }
  return judgement;
}

size_t rounds_wanted(const Finding& finding, size_t old_rounds, size_t planned_rounds, size_t looks) {
  const size_t next = (looks + 1) * planned_rounds;
  if (finding.reason == Reason::large_loss) return std::max(next, looks * recommended_rounds);
  if (old_rounds < 2 || finding.reason == Reason::within_allowance) return 0;
  const bool is_in_doubt =
      finding.verdict == Verdict::inconclusive || (finding.verdict == Verdict::regressed && looks == 1);
  return is_in_doubt ? next : 0;
}

}  // namespace clgauge
