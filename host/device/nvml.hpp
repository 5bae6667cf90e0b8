#pragma once

// NVIDIA's management library, which comes with its driver and is loaded when it is first needed.

#include <optional>
#include <string>

#include "device/interference.hpp"
#include "device/telemetry.hpp"

namespace clgauge::nvml {

/// The driver's release, such as 580.178, which is what an update changes.
std::optional<std::string> driver_version();
/// Adds what only NVML knows: the memory's bandwidth. Its highest clock is left out, for that is the end of a
/// table: 3,105 MHz on every Ada card.
void complete(DeviceInfo& device);
/// Empty for a device that NVML does not know.
Sensors sensors_of(const DeviceInfo& device);
/// Empty likewise.
ConditionWatch condition_watch(const DeviceInfo& device);
void identify(DeviceInfo& device);
/// Finds the other processes that keep the card busy for this share of the time. Empty likewise.
InterferenceWatch interference_watch(const DeviceInfo& device, double share);

}  // namespace clgauge::nvml
