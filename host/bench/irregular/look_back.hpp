#pragma once

// The host's side of cl/irregular/look_back.h, and what else the scan and the sort share.

#include <algorithm>

#include "core/run.hpp"

namespace clgauge {

/// The bytes of a ScanSpace in cl/shared/group_scan.h.
constexpr size_t scan_space_bytes(size_t group) { return divide_up(group, 16) * (1 + 17) * sizeof(uint32_t); }

/// How many of `n` elements a work-item takes, if `wave` of them are taken when each item that the device
/// runs at once takes one. The last wave is then nearly full, and a small input still reaches every compute
/// unit. It is odd, as `least` and `most` must be; `most` prevails.
constexpr size_t items_in_whole_waves(size_t n, size_t wave, size_t least, size_t most) {
  const size_t waves = divide_up(n, wave * most);
  return std::min(std::max(divide_up(n, wave * waves) | 1, least), most);
}

/// Declares POLLS, and the kernel's `state`. A group should wait for longer than another needs to load a
/// tile. A GPU's poll is a round trip to its last cache; a CPU's is quick, and it polls a tile's words one by
/// one.
inline Buffer<uint32_t> declare_look_back(Run& run, size_t tiles, size_t descriptor_words) {
  run.parameter("POLLS", run.device().is_cpu() ? 1024 / descriptor_words : 32);
  return run.state("descriptors", 32 + 2 * tiles * descriptor_words);
}

}  // namespace clgauge
