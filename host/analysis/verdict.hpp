#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <string_view>
#include <vector>

namespace clgauge {

/// The gravest come first.
enum class Verdict {
  broken,
  regressed,
  inconclusive,
  improved,
  fixed,
  known_failure,
  still_failing,
  incomparable,
  missing,
  added,
  same
};

std::string_view to_string(Verdict verdict);

/// A loss of this size in every new round is a regression, whatever the noise.
constexpr double large_loss_percent = 40;
/// How far a case that is bound by the host or the link may move between two runs of an unchanged machine.
constexpr double host_drift_percent = 20;

/// A run is judged this many times at most, with more rounds each time. Every look has the same rule, so a
/// saved file is judged as its run was.
constexpr size_t most_looks = 3;
/// The chance that one look at a whole unchanged run finds a regression. The looks share their baseline and
/// most of their rounds, so that all three together stay under 1 in 100.
constexpr double false_alarms_per_look = 0.004;

/// Fewer rounds a side miss most 5% slowdowns.
constexpr size_t recommended_rounds = 5;

/// One case's positive values in two runs, in the order of their rounds.
struct RoundValues {
  std::vector<double> before;
  std::vector<double> after;
  bool higher_is_better = true;
  double large_loss = large_loss_percent;  ///< More where a round may lose that much by chance.
  /// Something else used the device during the new rounds, so that a few of them prove no large loss.
  bool disturbed = false;
  /// The device's clock in each round of the two sides; empty where it was not measured.
  std::array<std::vector<double>, 2> clocks;
};

struct Rule {
  double threshold_percent = 3;
  /// How many cases the run compares. Each gets its share of the chance of a false alarm.
  size_t cases = 1;
  /// A change counts only if it is significantly larger than this.
  double allowance_percent = 0;
  /// How many of the run's cases have an allowance. Only they share the chance of exceeding it.
  size_t cases_with_allowance = 1;
};

struct Finding {
  Verdict verdict;        ///< `same`, `regressed`, `improved` or `inconclusive`.
  double change_percent;  ///< Of speed, between the medians.
  /// Where the verdict is not that of the t-test, or no number of rounds would change it.
  enum class Reason { test, large_loss, medians_disagree, within_allowance } reason = Reason::test;
};

struct Judgement : Finding {
  /// The 95% confidence interval of the change, given two rounds a side.
  std::optional<std::pair<double, double>> interval;
  /// For `inconclusive`: the rounds a side that would settle it, if the noise and the change stay as they
  /// are. Nothing if a thousand would not.
  std::optional<size_t> rounds_needed;
};

/// Judges similar cases together: those of one device, whose rounds ran in the same processes. Five rounds
/// say little about one case's variance, so each case borrows from the others (a moderated t-test), and what
/// follows the measured clock, or else the level that a round's cases have in common, is not counted as the
/// case's own noise.
class Cohort {
 public:
  Cohort(std::vector<RoundValues> cases, const Rule& rule);

  Finding finding(size_t index) const;
  /// The same, with what takes longer to work out.
  Judgement judgement(size_t index) const;

  /// The logarithms of one side's speeds.
  struct Side {
    double rounds = 0;
    double mean = 0;
    double variance = 0;
    double freedom = 0;  ///< Of the variance.
  };
  struct Summary {
    Side before;
    Side after;
    /// Log ratios that may be the machine's doing: the change of the cohort in this case's direction, and
    /// this case's share of the change in the rounds' common level.
    double drift = 0;
    double level_shift = 0;
  };

 private:
  std::vector<RoundValues> cases_;
  std::vector<Summary> summaries_;
  Rule rule_;
};

/// The new rounds that a case should have after `looks` looks, if its finding is worth more than it has; else
/// 0. A regression gets a second chance, in case the machine was busy for a while.
size_t rounds_wanted(const Finding& finding, size_t old_rounds, size_t planned_rounds, size_t looks);

}  // namespace clgauge
