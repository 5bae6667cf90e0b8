#pragma once

#include <map>

#include "base/containers.hpp"
#include "core/measure/input_sets.hpp"
#include "core/measure/output_log.hpp"
#include "core/measure/sampler.hpp"
#include "core/workspace.hpp"

namespace clgauge {

/// Times batches so that their launches can be shown to have done the work. A launch that is checked writes
/// to arrays of its own, which were filled with a blank before the batch; afterwards their digests are
/// logged.
class Audit {
 public:
  struct Steps {
    std::function<void()> launch;          ///< One whole launch.
    bool alone = false;                    ///< It cannot share a batch with others.
    std::function<void()> before = [] {};  ///< Before each batch, and not timed.
    std::function<void()> after = [] {};
  };

  /// `written` are the outputs and scratch arrays of the launch.
  Audit(const Declaration& declared, Workspace& workspace, Workbench& workbench, std::vector<Array*> written);

  /// Batches in which launches at random places are checked, until the round has its share of the case's
  /// checks. `steps` must outlive them.
  Batches spot_checked(const Steps& steps);
  /// Batches in which every launch is checked.
  Batches fully_checked(const Steps& steps);
  /// Whether a launch may read what an earlier one wrote. Each then needs arrays of its own, and so is
  /// checked.
  bool needs_fresh_arrays() const { return declared_->runs_users_code; }
  /// Whether launches would be slower in those batches, for want of a cache.
  bool spares_lose_the_cache() const;
  /// Times one launch whose arrays `steps` poison. Its outputs stay, for the reference to check.
  Sample time_last(const Steps& steps);

  Launches counts() const { return counts_; }
  uint32_t blank() const { return blank_; }
  /// Null for an output that the launch does not write.
  const OutputLog* log_of(const Array& output) const { return find_in(logs_, &output); }
  Digest last_digest_of(const Array& output) const { return last_digests_.at(&output); }
  /// Whether the digests, which the same driver makes, showed an error that was planted for them.
  bool found_planted_error() const { return found_planted_error_; }

 private:
  bool restores() const;
  size_t spares_within(size_t bytes) const;
  bool has_checked_enough(size_t share) const;
  std::vector<bool> choose(size_t checks, size_t launches);
  void use_spare(std::optional<size_t> spare) const;
  std::vector<Region> blank_arrays(const std::vector<size_t>& sets, bool in_spares);
  std::vector<Region> output_regions() const { return mapped(outputs_, &Array::region); }
  Sample time_batch(const Steps& steps, size_t launches, size_t checks);
  std::vector<Digest> log(const std::vector<Region>& regions, const std::vector<uint64_t>& numbers,
                          const std::vector<size_t>& sets);
  uint64_t draw() { return random_.bits(++draws_); }

  const Declaration* declared_;
  Workspace* workspace_;
  Workbench* workbench_;
  std::vector<Array*> written_;
  std::vector<Array*> outputs_;
  size_t written_bytes_ = 0;
  Random random_;
  uint64_t draws_ = 0;
  uint32_t blank_;
  Digester digester_;
  std::optional<InputSets> input_sets_;
  std::map<const Array*, OutputLog> logs_;
  std::map<const Array*, Digest> last_digests_;
  Launches counts_;
  bool found_planted_error_ = true;
  Stopwatch timing_;
};

}  // namespace clgauge
