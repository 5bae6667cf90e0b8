#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "results/result.hpp"
#include "runner/reference_outputs.hpp"
#include "runner/workers/discovery.hpp"

namespace clgauge {

/// Hears of a run as it goes. This one ignores it.
class Listener {
 public:
  Listener() = default;
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  virtual ~Listener() = default;

  virtual void starting(const Result& /*result*/) {}
  virtual void tick() {}
  /// A round of the case has ended, in any way.
  virtual void finished(const Result& /*result*/) {}
  virtual void warn(const std::string& /*text*/) {}
};

/// Drives one device through workers, for every command, and outlives whatever they do.
class Supervisor {
 public:
  using JobFor = std::function<Job(const Result&)>;

  struct Options {
    const Catalogue* catalogue;
    Seconds timeout;  ///< For a job, beyond its own length.
    std::filesystem::path store_folder;
    std::string mpi_launcher;
    /// Of a command that must end on time. No wait is longer.
    std::function<Seconds()> time_left = Seconds::max;
  };

  Supervisor(Target target, Options options, Listener& listener)
      : target_(std::move(target)), options_(std::move(options)), listener_(&listener) {}

  const DeviceInfo& device() const { return target_.info; }
  /// Whether the device has stopped answering, which ends its rounds.
  bool lost() const { return lost_; }

  /// Opens the device in a fresh worker.
  protocol::Reply open(bool watches_condition = false);
  /// Where that worker lists another device of the driver, which was at `index` when it was discovered.
  std::optional<size_t> index_in_worker(size_t index) const;
  /// One attempt, in the worker that is open.
  protocol::Reply ask(const protocol::Request& request);

  /// Adds one round to each result, from a fresh process, in an order that follows from `shuffle_seed`.
  /// Throws Interrupted if the user stops the run, or edits a kernel between its rounds.
  void run_round(std::vector<Result*> results, uint64_t shuffle_seed, const JobFor& job_for);
  /// Adds one round to a result, in the process that is open, or else in a new one.
  void run_case(Result& result, Job job);
  void close_worker(Seconds patience = Seconds{10});

 private:
  /// Returns the seconds that it took to build each case that has had no round yet.
  std::map<Case, double> build_new_cases(const std::vector<Result*>& results, const JobFor& job_for);
  /// Runs the job again, in a fresh process, if the run was suspended meanwhile. Nothing if the device is
  /// lost.
  std::optional<Outcome> run_unsuspended(const Job& job);
  /// Nothing if the job can go ahead.
  std::optional<Outcome> prepare_reference(const Job& job);
  bool start_worker();
  void rerun_alone(Result& result, Job job);
  /// Only a generated kernel is reduced.
  void reduce(Result& result, const Job& job);

  Target target_;
  Options options_;
  Listener* listener_;
  std::unique_ptr<Worker> worker_;
  std::vector<DeviceInfo> listed_;  ///< By the latest worker.
  ReferenceOutputs reference_;
  Seconds reducing_{0};
  bool lost_ = false;
  std::string loss_;
};

}  // namespace clgauge
