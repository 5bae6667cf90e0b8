#pragma once

#include <optional>
#include <string>
#include <vector>

#include "analysis/circumstances.hpp"
#include "analysis/code_change.hpp"
#include "analysis/verdict.hpp"
#include "results/known_failures.hpp"

namespace clgauge {

/// One case in two runs. It points into both, and one of the pointers may be null.
struct CaseVerdict {
  const Result* before = nullptr;
  const Result* after = nullptr;
  std::string label;  ///< Of the case, as the newer side that has it describes it.
  Verdict verdict = Verdict::same;
  std::optional<Judgement> speed;  ///< If both sides measured it. Its change is that between their values.
  std::optional<Judgement> sustained;  ///< If both sides held it under load as well.
  std::vector<std::string> remarks;
  CodeChange::Kind code = CodeChange::Kind::unknown;
  bool is_generated = false;  ///< It is one of hundreds, such as the random kernels.
  bool error_grew = false;
  bool disturbed = false;   ///< On either side.
  bool suspect = false;     ///< It is inconclusive, and looks slower by more than the threshold.
  bool leapt = false;       ///< It is inconclusive, and looks so much faster that work may have been dropped.
  bool left_out = false;    ///< It is missing because the new run's options say so, or a rule skips it.
  bool unjudged = false;    ///< The gate was meant to compare it, and could not.
  bool has_rule = false;    ///< Among the known failures.
  bool now_passes = false;  ///< Though its rule expects it to fail.

  /// The newer side that has the case.
  const Result& latest() const { return after != nullptr ? *after : *before; }
  /// Whether the verdict is that on its sustained speed, which was the graver.
  bool rests_on_sustained() const { return speed && sustained && sustained->verdict < speed->verdict; }
  /// The judgement that the verdict comes from, if any.
  const std::optional<Judgement>& deciding() const { return rests_on_sustained() ? sustained : speed; }
};

struct Criteria {
  double threshold_percent = 3;
  bool strict = false;  ///< An inconclusive case fails the comparison.
  KnownFailures known;
};

struct RunComparison {
  double threshold_percent = 3;
  bool strict = false;
  std::vector<std::string> devices;  ///< A line for each pair.
  std::vector<Change> changes;
  std::vector<std::string> warnings;
  std::vector<std::string> vanished;  ///< Devices that the new run lacks, and did not leave out.
  std::vector<CaseVerdict> cases;     ///< The gravest verdicts first.
  bool new_is_complete = true;
  std::vector<std::string> new_omissions;
  bool new_is_shard = false;

  size_t count(Verdict verdict) const;
  size_t count_unjudged() const;
  /// Whether any case was measured in the new run, and has a counterpart in the old. A shard that got nothing
  /// to measure has done its part too.
  bool compared_anything() const;
};

/// Whether a run's `-d` does not ask for a device of an earlier run.
bool was_left_out(const DeviceInfo& device, const RunInfo& run, const std::vector<DeviceInfo>& its_devices);

RunComparison compare_runs(const Results& old_run, const Results& new_run, const Criteria& criteria);
inline RunComparison compare_runs(const Results& old_run, const Results& new_run, double threshold_percent) {
  return compare_runs(old_run, new_run, Criteria{threshold_percent});
}

}  // namespace clgauge
