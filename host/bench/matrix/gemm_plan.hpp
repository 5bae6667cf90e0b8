#pragma once

// How the kernels of matrix.gemm divide a product among work-groups, by its shape and the device.

#include "bench/matrix/tiling.hpp"

namespace clgauge {

/// The rows of A and B are padded to a multiple of this, which every k-tile divides.
constexpr size_t gemm_row_alignment = 128;

struct GemmShape {
  size_t m, n;
  size_t row_bytes;  ///< With the padding.
};

struct GemmPlan {
  MatrixTiling tiling;
  size_t split;  ///< The split-K partials of each tile.
};

/// Declares the kernel's parameters and their alternatives, and adds its other macros to the instruction's.
/// Each parameter's default follows from those before it: the tile, the warp tile, TILE_K, STAGES and SPLIT.
GemmPlan declare_gemm_plan(Run& run, Instruction& instruction, const OperandType& type, GemmShape shape);

}  // namespace clgauge
