#include "core/device_info.hpp"

#include <fmt/format.h>

namespace clgauge {

std::optional<std::string> uuid_text(const std::array<uint8_t, 16>& bytes) {
  if (bytes == std::array<uint8_t, 16>{}) return std::nullopt;
  std::string text = fmt::format("{:02x}", fmt::join(bytes, ""));
  for (const size_t dash : {8, 13, 18, 23}) text.insert(dash, "-");
  return text;
}

std::string pci_text(unsigned domain, unsigned bus, unsigned device, unsigned function) {
  return fmt::format("{:04x}:{:02x}:{:02x}.{:x}", domain, bus, device, function);
}

}  // namespace clgauge
