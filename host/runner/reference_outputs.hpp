#pragma once

#include "runner/workers/discovery.hpp"

namespace clgauge {

/// The outputs of a user's reference kernel, for one problem and round at a time. They lie in a folder.
class ReferenceOutputs {
 public:
  /// Runs a job in a fresh process on that device.
  using RunAlone = std::function<Outcome(const Target&, const Job&)>;

  static std::filesystem::path folder_in(const std::filesystem::path& store_folder) {
    return store_folder / "reference";
  }

  /// Makes sure that the job's `reference_dir` has them. Otherwise it returns what becomes of the job.
  std::optional<Outcome> prepare(const Benchmark& benchmark, const Job& job, const Target& target,
                                 Seconds timeout, const RunAlone& run_alone);

 private:
  /// The same card under another backend, or else that backend's first device. Null if it has none.
  const Target* target_for(const std::string& backend, const Target& own, Seconds timeout);

  std::map<std::string, std::vector<Target>> by_backend_;
  std::string failed_key_;
  Outcome failure_;
};

}  // namespace clgauge
