#pragma once

// The host's side of cl/matrix/panel.h.

#include "bench/matrix/instruction.hpp"

namespace clgauge {

/// The rows of a tile in local memory are this long, or twice as long.
constexpr size_t narrow_row_bytes = 64;

/// Of the warp-specialised kernels, whose work-groups have a producer warpgroup beside the consumers.
constexpr size_t warpgroup_items = 128;
constexpr size_t tensor_map_words = 32;

struct MatrixTiling {
  size_t tile_m, tile_n;  ///< A work-group's tile.
  size_t part_m, part_n;  ///< A sub-group's warp tile.

  size_t sub_groups() const { return tile_m / part_m * (tile_n / part_n); }
  /// The work-items that multiply.
  size_t group(const Instruction& instruction) const { return sub_groups() * instruction.lanes; }
  bool operator==(const MatrixTiling&) const = default;
};

/// What a kernel asks of its tiling.
struct TilingNeeds {
  size_t tile_m, tile_n;  ///< At most, by default.
  size_t accumulators;    ///< For each work-item, by default.
  std::function<size_t(const MatrixTiling&)> local_bytes;
  bool fixed_n = false;  ///< TILE_N is then no parameter.
};

/// A tile with the largest warp tile that has no more than these accumulators for each work-item.
MatrixTiling with_warp_tile(const Instruction& instruction, size_t tile_m, size_t tile_n,
                            size_t accumulators);

/// The largest tiling that meets the needs on this device.
MatrixTiling fitted_tiling(const DeviceInfo& device, const Instruction& instruction,
                           const TilingNeeds& needs);

/// Lists a few others as alternatives.
void list_alternatives(Run& run, const Instruction& instruction, const TilingNeeds& needs);

/// Refuses a tiling that the kernels of a sub-group's instruction cannot take. `tiles_held` is the number of
/// them for which an item has accumulators at once.
void require_valid(const Run& run, const Instruction& instruction, const MatrixTiling& tiling,
                   size_t tiles_held = 1);

/// Declares TILE_M, TILE_N, PART_M and PART_N, and their alternatives, for a kernel whose tiles do not depend
/// on the problem. With wgmma they must keep their defaults.
MatrixTiling declare_tiling(Run& run, const Instruction& instruction, const TilingNeeds& needs);

/// Declares COPY, where the family has asynchronous copies. Returns whether they are used, and then defines
/// ASYNC_COPY.
bool declare_async_copy(Run& run, Instruction& instruction);

/// Refuses a kernel whose array of cl/matrix/local_memory.h is too large, or defines what that needs.
void take_local_memory(const Run& run, Instruction& instruction, size_t bytes);

}  // namespace clgauge
