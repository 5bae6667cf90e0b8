#pragma once

#include <deque>

#include "core/declaration.hpp"

namespace clgauge {

/// What the launches of a round work with, and change.
struct Workspace {
  const DeviceInfo& device;
  std::deque<Array> arrays;
  std::deque<Kernel> kernels;
  std::optional<Iterations> iterations;
  std::map<std::string, std::vector<double>> parts;  ///< Seconds for the steps of each launch.
  uint64_t launch_number = 0;                        ///< Of the launch that is being given or checked.
  size_t device_bytes = 0;                           ///< What one copy of the arrays takes.
  size_t host_bytes = 0;

  /// Throws Unsupported if the array does not fit the device or the host. `repeated` is as for an `Array`.
  Array& add(ArraySpec spec, Workbench* workbench, const Array* repeated = nullptr);
  /// The device memory that further copies of the arrays may take.
  size_t spare_bytes() const;
};

}  // namespace clgauge
