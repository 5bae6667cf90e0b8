#pragma once

#include "core/run.hpp"

namespace clgauge {

/// The two launches of cl/ai/decode.h.
struct SplitKv {
  /// Declares the parameters besides GROUP, and the array of partials. `further_splits` follow the cache's.
  static SplitKv declare(Run& run, size_t group, size_t kv_heads, uint32_t tokens, uint32_t further_splits);

  uint32_t split_tokens;
  uint32_t splits;
  Buffer<float> partials;
  Grid attend_grid;
  Grid merge_grid;
  Defines defines;
};

/// The usual value of GROUP.
size_t split_kv_group(const DeviceInfo& device);

}  // namespace clgauge
