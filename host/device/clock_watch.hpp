#pragma once

// A GPU's clock swings for a second after heavy work, while its sensors still give the clock that was asked
// for. The time of a probe kernel shows the real one.

#include <cmath>
#include <deque>
#include <optional>

#include "device/device.hpp"

namespace clgauge {

class ClockWatch {
 public:
  /// Speeds of the probe, in steps a second.
  struct Speeds {
    double at_once;  ///< As the work had left the clock.
    double settled;
  };

  /// Runs the probe until the clock of a device that was idle has risen.
  ClockWatch(Device& device, const Program& program);
  static KernelSource probe_for(const DeviceInfo& device);

  /// Runs the probe for the time of a `rest`, which keeps the device below its power cap, and then until the
  /// clock is back. A clock that stays elsewhere for `patience` counts as settled there.
  Speeds settle(Seconds rest, Seconds patience);

  /// Tells it what a sensor gives as the settled clock. It is not needed where the probe counts its cycles.
  void calibrate(double sensor_mhz);
  /// Nothing if neither the probe nor a sensor has told.
  std::optional<double> mhz(double speed) const;
  /// Of all the settled states.
  double highest_speed() const { return highest_speed_; }
  /// The share by which two speeds may differ and be the same.
  double tolerance() const { return tolerance_; }

 private:
  double seconds_of(uint32_t steps);
  void fit_steps();
  double speed_of_one();
  /// Runs the probe once more, and returns the median of the latest speeds.
  double probe();
  bool is_near(double speed, double other) const { return std::abs(speed / other - 1) <= tolerance_; }
  void wait_until_steady();

  Device* device_;
  const Program* program_;
  std::unique_ptr<Memory> state_;
  bool by_events_ = true;
  uint32_t steps_ = 64;
  double overhead_seconds_ = 0;
  std::deque<double> latest_;
  double tolerance_;
  double settled_speed_ = 0;
  double highest_speed_ = 0;
  double cycles_per_step_ = 0;
  bool counts_cycles_ = false;
  Stopwatch age_;
  Seconds waited_{0};
};

}  // namespace clgauge
