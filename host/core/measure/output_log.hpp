#pragma once

#include <map>
#include <vector>

#include "base/clock.hpp"
#include "core/measure/digest.hpp"

namespace clgauge {

/// What the checked launches of a round wrote to one output. Usually they all wrote the same.
class OutputLog {
 public:
  /// One of the contents that were seen.
  struct Version {
    Digest digest;
    size_t set;       ///< Of the inputs.
    uint64_t launch;  ///< The number of the first launch that wrote it.
    Seconds when;     ///< Since the timing began.
    uint64_t count = 1;
    /// Kept for as many versions as there is room for.
    std::optional<std::vector<std::byte>> contents;
  };

  /// Whether a launch's output is right.
  using Judge = std::function<bool(const Region&, size_t set)>;

  /// If the output `varies` with the launch, each has a version of its own. Reading a large output back takes
  /// long, so that of the first version is kept only if `thorough`. With a `judge`, only wrong versions are
  /// listed.
  OutputLog(Workbench& workbench, bool varies, bool thorough, Judge judge)
      : workbench_(&workbench), varies_(varies), thorough_(thorough || judge), judge_(std::move(judge)) {}

  bool is_judged() const { return judge_ != nullptr; }
  void add(const Region& region, Version version);
  /// In the order in which they were first seen.
  const std::vector<Version>& versions() const { return versions_; }
  /// Launches whose versions came after the log was full.
  uint64_t unlisted() const { return unlisted_; }

 private:
  bool can_keep(size_t bytes) const;

  Workbench* workbench_;
  bool varies_;
  bool thorough_;
  Judge judge_;
  std::map<size_t, Digest> latest_right_;  ///< By set.
  std::vector<Version> versions_;
  std::map<std::pair<size_t, Digest>, size_t> positions_;
  size_t kept_ = 0;
  uint64_t unlisted_ = 0;
};

}  // namespace clgauge
