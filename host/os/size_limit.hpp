#pragma once

#include <filesystem>
#include <string>
#include <system_error>

namespace clgauge::os {

/// The refusal of `read_file`, on every system.
inline void require_within_limit(const std::filesystem::path& path, size_t bytes, size_t limit_mib) {
  if (bytes <= limit_mib << 20) return;
  throw std::system_error(
      std::make_error_code(std::errc::file_too_large),
      "cannot read " + path.string() + " (the limit is " + std::to_string(limit_mib) + " MiB)");
}

}  // namespace clgauge::os
