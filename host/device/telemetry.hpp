#pragma once

#include <functional>
#include <thread>

#include "base/clock.hpp"
#include "os/sysfs.hpp"
#include "results/device_info.hpp"

namespace clgauge {

using Sensors = std::function<os::SensorReading()>;
/// Empty for a device that has none that clgauge can read.
Sensors find_sensors(const DeviceInfo& device);

using ConditionWatch = std::function<os::Condition()>;
/// Its readings are empty for a device of which neither NVML nor sysfs says anything.
ConditionWatch watch_condition(const DeviceInfo& device);
/// With its serial number and VBIOS version, where it tells them.
DeviceInfo identified(DeviceInfo device);

/// A card whose clock is below this share of its full one is throttled.
constexpr double throttled_clock_share = 0.98;

/// Drivers go on naming a reason for throttling for a while after it has ended. So none is believed while the
/// clock is near `full_mhz`.
std::set<std::string> believable_throttling(const os::SensorReading& reading, double full_mhz);

/// Reads the sensors now and then, on a thread of its own, while a device is timed.
class SensorWatch {
 public:
  explicit SensorWatch(Sensors sensors);

  /// The medians of the readings, and every reason for throttling that any gave.
  os::SensorReading stop();

 private:
  void take_reading();

  Sensors sensors_;
  Stopwatch watching_;
  std::vector<std::pair<Seconds, os::SensorReading>> readings_;
  std::jthread reader_;
};

}  // namespace clgauge
