#pragma once

#include <cstddef>
#include <filesystem>
#include <span>

namespace clgauge::os {

/// Page-aligned host memory.
class Pages {
 public:
  /// New memory, on huge pages where the system offers them. It is not touched yet.
  explicit Pages(size_t bytes);
  /// A read-only view of a whole file.
  explicit Pages(const std::filesystem::path& file);
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;
  ~Pages();

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  std::span<std::byte> bytes_;
};

}  // namespace clgauge::os
