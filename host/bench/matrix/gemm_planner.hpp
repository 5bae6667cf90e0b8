#pragma once

// A cost model of the kernels of matrix.gemm, fitted to an H100.

#include <array>

#include "bench/matrix/gemm_plan.hpp"

namespace clgauge {

constexpr size_t wide_row_bytes = 2 * narrow_row_bytes;
constexpr size_t most_stages = 16;

/// The k-tiles in local memory.
struct Stages {
  size_t row_bytes;
  size_t count;
};

/// The defaults for one product on one device. They rest on a rough model, whose next best are the
/// alternatives that the first round measures.
struct GemmPlanner {
  const DeviceInfo* device;
  const Instruction* instruction;
  const OperandType* type;
  GemmShape shape;
  size_t widening;  ///< An element's size in local memory, over that in global memory.
  bool copies_async;

  /// ROWS_OF_A of gemm_tma.h.
  size_t rows_of_a(const MatrixTiling& tiling) const;
  size_t stage_bytes(const MatrixTiling& tiling, size_t row_bytes) const;
  /// Whether a k-tile fits the registers that it waits in.
  bool can_stage(const MatrixTiling& tiling, size_t row_bytes) const;
  size_t element_bytes() const;
  size_t k_tiles(size_t row_bytes) const;
  size_t output_bytes() const;
  size_t most_splits(const MatrixTiling& tiling, size_t row_bytes) const;
  /// A small tile has a small warp tile, so that the work-group still keeps a compute unit's four SIMD units
  /// busy. A large one that is copied through registers needs those of more work-items.
  TilingNeeds needs(size_t tile_m, size_t tile_n) const;
  std::vector<MatrixTiling> tilings() const;
  /// Of a warpgroup's tile.
  bool takes_width(size_t tile_n) const;
  /// A compute unit should hold two work-groups, unless one takes all of its registers.
  size_t local_budget(const MatrixTiling& tiling) const;
  /// The shorter and the longer rows of a tile in local memory that the kernel takes.
  std::array<size_t, 2> row_sizes() const;
  /// Wide rows are whole cache lines, and halve the barriers.
  size_t usual_row_bytes(const MatrixTiling& tiling) const;
  Stages usual_stages(const MatrixTiling& tiling, size_t row_bytes) const;
  /// A compute unit's cycles for one k-tile. Its arithmetic, its reads of local memory and its share of the
  /// L2 cache's bandwidth overlap, but never perfectly.
  double k_tile_cycles(const MatrixTiling& tiling, size_t row_bytes) const;
  /// The cycles of the busiest compute unit, and of the split-K reduction.
  double cycles(const MatrixTiling& tiling, Stages stages, size_t split) const;
  size_t best_split(const MatrixTiling& tiling, Stages stages) const;
  double usual_cycles(const MatrixTiling& tiling) const;
  /// The fastest first, and then up to two that may be faster in truth.
  std::vector<MatrixTiling> best_tilings() const;
};

}  // namespace clgauge
