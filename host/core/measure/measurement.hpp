#pragma once

#include "core/measure/load.hpp"
#include "core/measure/timing.hpp"

namespace clgauge {

struct TimedWork {
  size_t pieces = 1;
  SlicedLaunch launch;
  std::optional<RemoteOutput> remote;
  Array* only_output = nullptr;  ///< If the launch writes no other array.
};

/// The timed part of a round. Its steps come in the order of its functions.
class Measurement {
 public:
  /// Builds the kernels.
  Measurement(const Declaration& declared, Workspace& workspace, Workbench& workbench);

  void place_arrays();
  /// Places the workspace that a library has declared. Its set-up counts as its compilation.
  void add_library(Seconds set_up);
  /// The outcome has the round, and is not `ok` until the outputs are verified.
  Outcome time(const TimedWork& work);
  const Audit& audit() const { return *audit_; }

 private:
  struct Calibrated {
    std::function<void()> launch;  ///< A whole one.
    Seconds foreseen;              ///< Its time; 0 if that is not known yet.
    Seconds worked;                ///< To find that out.
  };

  size_t copies_to_place();
  bool memory_bounds(size_t bytes_in_use);
  Calibrated calibrated(const TimedWork& work);
  void hold_load(const Load& load, const Audit::Steps& steps, double full_mhz);
  void choose_timer(const std::vector<Sample>& samples);
  double launch_seconds(const Sample& sample) const;
  void record_speed(const std::vector<Sample>& samples);
  void record_build_time();
  void record_limit();

  const Declaration* declared_;
  Workspace* workspace_;
  Workbench* workbench_;
  std::unique_ptr<Timing> timing_;
  Interference interference_;
  std::unique_ptr<Audit> audit_;
  std::vector<Declaration::Bound> bounds_;  ///< Those that hold for these arrays and this timing.
  Round round_;
  Outcome outcome_;
};

}  // namespace clgauge
