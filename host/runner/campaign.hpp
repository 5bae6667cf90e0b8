#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <vector>

#include "runner/rerun.hpp"
#include "runner/results_writer.hpp"
#include "runner/supervisor.hpp"

namespace clgauge {

/// The circumstances of a run that starts now, in this environment.
RunInfo describe_run(const os::Environment& environment);

/// Adds a device to a run, with those of the cases that it can take, all `not_run`, and their benchmarks.
/// A result's kernel parameters, if it is given some before its first round, replace the defaults.
void enlist(const Catalogue& catalogue, Results& results, const DeviceInfo& device,
            const std::vector<Case>& cases, uint64_t rounds);
/// One case of a device that the run has.
Result& enlist_case(const Catalogue& catalogue, Results& results, const std::string& device,
                    const Case& bench_case);

class Campaign;

class Display : public Listener {
 public:
  /// The cases that are still to come have changed, and so have the addresses of all results.
  virtual void replanned(const Campaign& campaign) = 0;
  virtual void next_stage(const Campaign& campaign) = 0;
  /// This many rounds of a case are to come, beyond the plan.
  virtual void expect(const Result& result, uint64_t rounds) = 0;
  virtual void say(const std::string& line) = 0;
};

/// One results file in the making: it runs the rounds that the file still lacks, and saves as it goes.
class Campaign final : private Listener {
 public:
  struct Options {
    std::filesystem::path output;
    std::filesystem::path dump_dir;
    Supervisor::Options supervising;
    RerunOptions rerun;
    bool headlines_first = false;
    /// The other side of `ab`, whose choices among alternatives this one follows.
    const Campaign* leader = nullptr;
  };

  /// `targets` carry the ids that `results` knows them by. Writes the file, and removes the evidence of an
  /// earlier run. Throws InputError if it cannot write.
  Campaign(Results results, const std::vector<Target>& targets, Options options, Display& display);

  const Results& results() const { return results_; }
  /// Rounds that the case still lacks.
  uint64_t rounds_left(const Result& result) const;

  /// Runs the earliest round that is lacking, on each device in turn, or else adds the cases that follow from
  /// those that have run.
  /// Returns false if nothing was left.
  bool run_next_round();
  /// Runs a round, even beyond the plan, of each result that has not failed and has fewer than are wanted of
  /// it. Returns false if there was none.
  bool run_further_round(const std::map<const Result*, uint64_t>& wanted);
  /// Drops the rounds of a disturbed result, so that it is measured afresh, and notes why.
  void discard_rounds(const Result& disturbed);
  /// Runs a case that has failed again and again, each time in a fresh process, to see how often it fails. It
  /// keeps its failure.
  void count_failures(const Result& failed);
  uint64_t planned_rounds(const Result& result) const { return results_.run.rounds.at(result.device); }

  /// Completes the results, which its caller then saves for the last time.
  void finish(bool interrupted);
  /// After `finish`: whether `--resume` has rounds to run.
  bool is_unfinished() const { return is_unfinished_; }

 private:
  bool run_where(const std::function<bool(const Result&)>& wanted);
  Result& own(const Result& result) { return results_.results.at(&result - results_.results.data()); }
  Job job_for(const Result& result) const;
  const DeviceInfo& device_of(const Result& result) const;
  /// The leader's result for the same case and device, if it has run.
  const Result* led_by(const Result& result) const;
  /// What takes the place of a case that is too slow; nothing if the user has chosen its size.
  std::optional<Case> smaller_than(const Result& result) const;
  /// Returns false if none was lacking.
  bool add_smaller_cases();
  void replan();
  const Catalogue& catalogue() const { return *options_.supervising.catalogue; }

  void starting(const Result& result) override { display_->starting(result); }
  void tick() override { display_->tick(); }
  void finished(const Result& result) override;
  void warn(const std::string& text) override;
  /// Warns of something that was asked for and is not done.
  void omit(const std::string& text);

  Results results_;
  Options options_;
  Display* display_;
  ResultsWriter writer_;
  std::deque<Supervisor> supervisors_;
  Stopwatch running_;
  double earlier_seconds_;
  bool is_unfinished_ = false;
};

}  // namespace clgauge
