#pragma once

#include "core/run.hpp"

namespace clgauge {

struct KvCache {
  size_t heads;  ///< Of all sequences.
  uint32_t tokens;
  uint32_t further_splits = 0;  ///< They follow those of the tokens.
};

/// Declares LAUNCHES.
size_t declare_launches(Run& run, const KvCache& cache);

/// The usual size of a work-group.
size_t split_kv_group(const DeviceInfo& device, size_t launches);

/// The launches of cl/ai/split_kv.h.
struct SplitKv {
  /// Declares the parameters besides LAUNCHES and GROUP, and the kernels of `file`.
  static SplitKv declare(Run& run, const KvCache& cache, size_t launches, size_t group,
                         const std::string& file, Defines defines = {});

  /// `inputs` are the last arguments of the file's kernel `attend`.
  template <class Output, class... Inputs>
  void launch(Queue& q, const Buffer<Output>& out, const Inputs&... inputs) const {
    q.launch(*attend, attend_grid, out, partials, split_tokens, inputs...);
    if (merge != nullptr) q.launch(*merge, merge_grid, out, partials, splits);
  }

  uint32_t split_tokens;
  uint32_t splits;
  Buffer<uint32_t> partials;
  const Kernel* attend;
  const Kernel* merge;
  Grid attend_grid;
  Grid merge_grid;
};

}  // namespace clgauge
