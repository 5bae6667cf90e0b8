#pragma once

// Which matrix instruction a device has. Each family has a header in cl/matrix/.

#include "bench/matrix/operands.hpp"

namespace clgauge {

struct Instruction {
  std::string name;     ///< Empty for plain OpenCL C.
  size_t lanes;         ///< The work-items that execute it together.
  size_t m, n;          ///< The rows of A and of B that it takes.
  size_t k_words;       ///< The length of those rows.
  size_t accumulators;  ///< As many as a work-item has registers for, beside its operands.
  Defines defines;
  bool cancels_exactly = true;  ///< Products of opposite signs add up exactly, if their sum has room.
  bool proven = true;           ///< It has been seen to be right on hardware.

  /// Hopper's warpgroups have kernels of their own.
  bool by_warpgroup() const { return lanes == 128; }
};

/// The number in NVIDIA's `sm_86`, or 0 for another vendor's device.
int nvidia_architecture(const DeviceInfo& device);
/// AMD's `gfx90a`, without the features that may follow it. Empty for another vendor's device.
std::string amd_architecture(const DeviceInfo& device);

/// `intrinsic`, with the axis `wgmma`.
Variant intrinsic_variant();

/// What the case's variant uses on this device, with all the macros for its kernel but the tiling's. Throws
/// Unsupported if the device has no instruction for the type.
Instruction choose_instruction(Run& run, const OperandType& type);

/// The same, but on Hopper fp64 too is done by warpgroups, which TMA can feed.
Instruction choose_gemm_instruction(Run& run, const OperandType& type);

}  // namespace clgauge
