#pragma once

#include <filesystem>
#include <optional>

#include "results/device_info.hpp"

namespace clgauge {

/// What may bound a benchmark: an arithmetic unit's instructions, or a memory's bytes.
enum class Peak {
  fp16,
  fp32,
  fp64,
  int32,
  local,
  memory,
  matrix_fp16,
  matrix_tf32,
  matrix_fp64,
  matrix_int8,
  matrix_fp8
};

/// How many a second, in theory, from what the device reports and data/architectures.json. Nothing if that is
/// not known. The card's PCI id is read under `root`, which is `/` but in tests.
std::optional<double> peak_of(const DeviceInfo& device, Peak peak, const std::filesystem::path& root = "/");
/// The same at a clock that was measured.
std::optional<double> peak_at(const DeviceInfo& device, Peak peak, double clock_mhz);

/// The larger of what the driver reports and what the largest chip of the device's kind has. AMD's and
/// NVIDIA's OpenCL report only a first-level cache, and rusticl none.
size_t last_level_cache_bytes(const DeviceInfo& device);

/// The note for data that is larger than a GPU's last cache, but not by enough to measure its memory alone.
std::optional<std::string> cache_remark(const DeviceInfo& device, size_t bytes);

}  // namespace clgauge
