#pragma once

// NVIDIA's management library, which comes with its driver and is loaded when it is first needed.

#include <optional>
#include <string>

#include "core/telemetry.hpp"

namespace clgauge::nvml {

/// The driver's release, such as 580.178, which is what an update changes.
std::optional<std::string> driver_version();
/// Adds what only NVML knows: the memory's bandwidth, and the highest clock, which may be above the rated
/// one.
void complete(DeviceInfo& device);
/// Empty for a device that NVML does not know.
Sensors sensors_of(const DeviceInfo& device);

}  // namespace clgauge::nvml
