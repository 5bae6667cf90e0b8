#pragma once

// The results of any number of files, by device. Runs are never merged, so each keeps its own figures.

#include <deque>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "results/result.hpp"

namespace clgauge {

/// A case as devices can be compared on it. `reference` counts as `portable`, and settings that only say "as
/// usual for this machine" are left out.
struct Row {
  Case bench_case;
  int revision = 1;

  /// `portable` comes before the other variants of its params.
  bool operator<(const Row& other) const;
  /// Its category; but `model` for a whole language model, and `fp64` if it is in double precision and not on
  /// the matrix units.
  std::string field() const;
  /// Text that only equal rows share.
  std::string key() const;
};

/// One device through one driver, in one run.
struct DeviceRun {
  size_t number = 0;
  std::string key;    ///< `A`, `B`...
  std::string label;  ///< As much as tells it from the others.
  DeviceInfo device;
  RunInfo run;
  size_t run_number = 0;
  bool complete = true;
  bool tuned = false;
  BenchmarkTable benchmarks;  ///< As its own file describes them. Its rows and problems follow from these.
  std::map<Case, Result> results;
  std::map<Row, const Result*> rows;
  std::map<const Result*, Row> rows_by_result;
  /// For each problem, the fastest result that is right, of any variant and setting.
  std::map<Row, const Result*> fastest_by_problem;
  /// The plain rows that are measured, without those of sweeps, which have their own charts.
  std::set<Row> main_rows;
  /// By field, how the first of its scored cases to fail did so.
  std::map<std::string, Status> failures;
  /// `cpu:0` of the same run, whether or not the report shows it; or null.
  const DeviceRun* cpu = nullptr;

  /// Whether a row is a benchmark's own kernel with its own settings, which is what scores and winners count.
  bool has_default_settings(const Row& row) const;
  /// Whether one of its rows has default settings, and failed.
  bool has_failed(const Row& row) const { return has_default_settings(row) && is_failure(find(row)->status); }
  /// Whether one of its rows is a main row, or might have been one had it not failed.
  bool is_main_or_failed(const Row& row) const { return main_rows.contains(row) || has_failed(row); }
  /// Null if it has no such row.
  const Result* find(const Row& row) const;
  /// Null unless the row was measured and is right.
  const Result* measured(const Row& row) const;
  /// What scores and contests count for a plain row: in `matrix`, the faster of `portable` and `intrinsic`.
  const Result* scored(const Row& row) const;
  /// The fastest result on the row's problem, or null. On `cpu:0`, speed-ups are over this.
  const Result* fastest(const Row& row) const;
  std::optional<Status> failure_in(const std::string& field) const;
  /// The suite whose cases stand for it: `standard`, or `quick` if it ran that.
  std::string main_suite() const { return run.kind == SuiteKind::quick ? "quick" : "standard"; }
  /// Whether it ran a study, whose few cases do not stand for a device.
  bool only_studied() const { return run.kind == SuiteKind::study; }
  /// Whether it ran `smoke`, whose cases are too small to time.
  bool only_checked() const { return run.kind == SuiteKind::smoke; }
  /// `OpenCL`, `PoCL`, `CUDA` or `C`.
  std::string interface() const;
  /// An order by the time of the run that does not depend on the order of the files.
  bool ran_before(const DeviceRun& other) const;
};

class RunSet {
 public:
  RunSet() = default;
  explicit RunSet(const Results& results) {
    add(results);
    finish();
  }
  RunSet(const RunSet&) = delete;
  RunSet& operator=(const RunSet&) = delete;

  /// It keeps no samples, so that many files fit in memory. Leaving out the devices that `shows` refuses
  /// changes no figure.
  void add(const Results& saved, const std::function<bool(const DeviceInfo&)>& shows = {});
  /// Call it after the last `add`.
  void finish();

  const std::deque<DeviceRun>& device_runs() const { return device_runs_; }
  /// Those of all the files, for what sets several devices side by side.
  const BenchmarkTable& benchmarks() const { return benchmarks_; }

  /// The device run that the others are compared with, or null.
  const DeviceRun* baseline() const { return baseline_; }
  void set_baseline(const DeviceRun& device_run) { baseline_ = &device_run; }

 private:
  std::deque<DeviceRun> device_runs_;
  std::deque<DeviceRun> unlisted_cpus_;
  BenchmarkTable benchmarks_;
  size_t runs_ = 0;
  const DeviceRun* baseline_ = nullptr;
};

/// A geometric mean of ratios in which each benchmark counts once, however many cases it has.
class BalancedMean {
 public:
  void add(const std::string& benchmark, double ratio);
  std::optional<double> value() const;
  size_t cases() const { return cases_; }

 private:
  std::map<std::string, std::pair<double, double>> logs_and_counts_;
  size_t cases_ = 0;
};

/// One device's speed over another's, in one field.
struct SpeedRatio {
  BalancedMean mean;
  /// Of a case that belongs to it. The mean of the remaining cases would flatter the device that failed.
  std::optional<Status> failure;

  std::optional<double> value() const { return failure ? std::nullopt : mean.value(); }
};

/// The speed of `device_run` over that of `other`, by field, on the main rows that both have measured. A
/// field in which `device_run` failed has that failure, and one in which only `other` failed is left out.
std::map<std::string, SpeedRatio> speed_ratios(const DeviceRun& device_run, const DeviceRun& other);

/// Its speed as a multiple of the baseline's on the same row, if there is a baseline and both are right.
std::optional<double> relative_speed(const RunSet& run_set, const DeviceRun& device_run,
                                     const Result& result);
/// Its speed as a multiple of the fastest verified result on its problem, on `cpu:0` of its run.
std::optional<double> speed_up_over_cpu(const DeviceRun& device_run, const Result& result);

}  // namespace clgauge
