#pragma once

// The few figures that stand for a device.

#include "analysis/physical_devices.hpp"

namespace clgauge {

struct Headline {
  std::string name;
  std::string short_name;  ///< For the heading of a narrow column.
  const DeviceRun* device_run;
  const Result* result;
  bool is_usual_case;  ///< It is that of the suite `standard`, which the name implies.
};

/// Whether one of the usual figures may come from this case of our own kernels.
bool is_headline(const Case& bench_case);

/// Each comes from the first of the device's drivers that measured it, unless the case failed on any of them.
/// A run with none of the usual figures gets one for each of its first few benchmarks, and `smoke` gets none.
std::vector<Headline> headlines_of(const PhysicalDevice& device);

}  // namespace clgauge
