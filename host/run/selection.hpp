#pragma once

#include <string>
#include <vector>

#include "run/discovery.hpp"

namespace clgauge {

/// The backends that these `-d` selectors could name, so that no other driver is started.
std::vector<std::string> backends_for(const std::vector<std::string>& selectors);

/// Whether a selector is the device's id, backend, UUID or PCI address, part of its name, or `all`.
bool selects(const std::string& selector, const DeviceInfo& device);

/// With no selector: every GPU and accelerator, or else the CPU OpenCL devices; and `cpu:0`.
/// Throws InputError for a selector that matches nothing.
std::vector<Target> select_targets(const Discovery& found, const std::vector<std::string>& selectors);

}  // namespace clgauge
