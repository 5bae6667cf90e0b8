#pragma once

// Which matrix instruction a device has. Each family has a header in cl/matrix/.

#include "bench/matrix/operands.hpp"

namespace clgauge {

struct Instruction {
  std::string name;     ///< Empty for plain OpenCL C.
  size_t lanes;         ///< The work-items that execute it together.
  size_t m, n;          ///< The rows of A and of B that it takes.
  size_t k_words;       ///< The length of those rows.
  size_t accumulators;  ///< As many as a work-item easily has registers for, beside its operands.
  size_t gemm_accumulators = accumulators;  ///< As many as it has if few sub-groups share a SIMD unit.
  bool doubles_fragments = false;  ///< Beside those, it has registers for the fragments of two k-steps.
  bool has_async_copy = false;     ///< From global to local memory.
  size_t row_padding_bytes = 0;    ///< Of a tile in local memory.
  size_t local_memory_bytes = 0;   ///< What its kernels may take, which can be more than the device reports.
  /// Roughly, a compute unit's multiply-adds in a cycle, times the size of an operand.
  double bytes_per_cycle = 2048;
  Defines defines;
  bool cancels_exactly = true;  ///< Products of opposite signs add up exactly, if their sum has room.
  bool proven = true;           ///< It has been seen to be right on hardware.

  bool is_plain() const { return name.empty(); }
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

/// The same, but on Hopper fp64 too is done by warpgroups, which TMA can feed, and plain OpenCL C takes
/// outer products of floating-point numbers.
Instruction choose_gemm_instruction(Run& run, const OperandType& type);

}  // namespace clgauge
