#pragma once

#include <string>

#include "device/kernel_source.hpp"

namespace clgauge::cuda {

struct Binary {
  std::string image;  ///< A cubin, or PTX for a device that is newer than NVRTC.
  std::string log;
  std::string symbol;  ///< The kernel's name in the image, which C++ mangles.
};

/// Compiles a portable kernel, or a user's CUDA C++, with NVRTC, which needs no GPU. `architecture` is 90 for
/// sm_90.
Binary compile(const KernelSource& source, int architecture);

/// Throws Unsupported for a GPU that is too old for this toolkit, whose libraries have no code for it either.
void require_supported(int architecture);

/// "13.0".
std::string compiler_version();

}  // namespace clgauge::cuda
