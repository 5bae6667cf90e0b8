#pragma once

#include <optional>
#include <vector>

#include "core/device_info.hpp"

namespace clgauge {

struct DeviceMatch {
  size_t index;
  /// Nothing identifies the two as one device; they are only the last that each side has on a backend.
  bool by_elimination = false;
};

/// For each device in `before`, the same device in `after`, whatever their order. Devices match within a
/// backend: by UUID, then by PCI address, then by name and position.
std::vector<std::optional<DeviceMatch>> match_devices(const std::vector<DeviceInfo>& before,
                                                      const std::vector<DeviceInfo>& after);

}  // namespace clgauge
