#pragma once

#include "device/device.hpp"

namespace clgauge {

/// What the driver has made of a kernel. The hash leaves out what says only who built it, and when.
KernelCode code_of(const std::string& name, const Program& program);

}  // namespace clgauge
