#pragma once

#include <memory>

#include "opencl/api.hpp"

namespace clgauge::opencl {

std::unique_ptr<Device> open_device(cl_device_id device, DeviceInfo info);

}  // namespace clgauge::opencl
