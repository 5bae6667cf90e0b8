#pragma once

#include "core/declaration.hpp"
#include "core/measure/sampler.hpp"

namespace clgauge {

/// Lets each sample of a round begin from a settled clock, and keeps what the clock was.
class SettledSamples {
 public:
  /// Waits for the clock, after the device has `worked` for that long. It does nothing where the clock does
  /// not matter or cannot be watched, or if the card is meant to run hot.
  SettledSamples(const Declaration& declared, Workbench& workbench, bool is_on_device, Seconds worked);

  /// Rests after a sample, and waits for the clock.
  void rest_after(const Sample& sample);
  /// The same batches with that rest after each.
  Batches with_rests(Batches batches);

  /// Gives the round its clock, and the reasons for which the samples ran at a lowered one.
  void record(Round& round, os::SensorReading reading) const;
  /// The highest clock that the device has been seen to hold, or else the advertised one.
  double full_mhz() const;

 private:
  const DeviceInfo* device_;
  ClockWatch* clock_ = nullptr;
  Seconds patience_;
  double rest_share_;           ///< Of the time for which the device has worked.
  std::vector<double> before_;  ///< The probe's speed before each sample, and after the last.
  std::vector<double> after_;
};

}  // namespace clgauge
