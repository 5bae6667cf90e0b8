#pragma once

#include <optional>
#include <vector>

namespace clgauge {

/// The kernel parameters of the portable FFT, and the limits of the device.
struct FftTuning {
  static constexpr size_t points_limit = 32;  ///< More in a work-item would be too many to unroll.

  size_t points;             ///< POINTS: the largest radix, unless a prime factor is larger.
  size_t largest_prime;      ///< That is a radix. A larger factor takes Bluestein's algorithm.
  size_t most_points;        ///< MOST_POINTS that a work-item may hold, in whole butterflies.
  size_t group;              ///< GROUP: a group gets as many sub-FFTs as this many items can hold.
  size_t largest_group;      ///< LARGEST_GROUP: a group grows up to this size to save a step.
  size_t neighbours;         ///< NEIGHBOURS: the adjacent points that neighbouring items should access.
  size_t fewest_neighbours;  ///< FEWEST_NEIGHBOURS: this many will do if that saves a step.
  size_t column_radix;       ///< COLUMN_RADIX: the stage of a plane's columns that its rows may take over.
  size_t banks;              ///< BANKS of local memory, each one number wide.
  size_t simd_width;
  size_t local_words;
};

/// How a step's sub-FFTs lie in global memory.
enum class FftLayout {
  whole_rows,    ///< Each is contiguous.
  side_by_side,  ///< Neighbouring sub-FFTs are adjacent.
  transposed,    ///< They are read side by side, and written as whole rows.
};

/// What a step is to do.
struct FftStepJob {
  size_t length;  ///< Of a sub-FFT.
  FftLayout layout;
  size_t fewest_sub_ffts;  ///< In a group.
  bool unpacks;            ///< It ends the forward transform of packed real rows.
};

/// How a work-group does it. cl/fft/step.cl has a macro for each member.
struct FftStepShape {
  static constexpr size_t most_stages = 5;

  size_t length;
  std::vector<size_t> radices;
  size_t sub_ffts;
  size_t group;
  size_t interleaved_stages;
  std::vector<size_t> pitches{};
  size_t local_words = 1;

  /// The butterflies of a group in one Stockham stage.
  size_t butterflies(size_t stage) const { return sub_ffts * length / radices[stage]; }
  size_t item_butterflies() const;
};

/// The shape with the fewest stages, or none if the fewest sub-FFTs do not fit in a work-group. With the
/// further ones that GROUP asks for, it may need more local memory than there is.
std::optional<FftStepShape> shape_step(const FftStepJob& job, const FftTuning& tuning);

}  // namespace clgauge
