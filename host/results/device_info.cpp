#include "results/device_info.hpp"

#include <fmt/format.h>

#include "base/errors.hpp"
#include "results/backends.hpp"

namespace clgauge {

bool DeviceInfo::is_host() const { return !backend_facts(backend).runs_kernels; }

void DeviceInfo::require(Feature feature) const {
  // The hardware may well have what its driver leaves out, as NVIDIA's has fp16.
  const auto require = [&](Feature kind, bool offered, const std::string& name) {
    if (feature == kind && !offered)
      throw Unsupported("the driver does not offer " + name + " on this device");
  };
  require(Feature::fp16, fp16, "fp16");
  require(Feature::fp64, fp64, "fp64");
  require(Feature::int64, int64, "64-bit integers");
  require(Feature::images, images, "images");
}

bool is_same_card(const DeviceInfo& one, const DeviceInfo& other) {
  return one.uuid && other.uuid ? one.uuid == other.uuid : one.pci && one.pci == other.pci;
}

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
