#include "device/limits.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "base/json.hpp"
#include "os/paths.hpp"
#include "os/sysfs.hpp"
#include "os/wildcards.hpp"
#include "results/json_file.hpp"

namespace clgauge {
namespace {

constexpr std::array peak_names{"fp16",        "fp32",        "fp64",        "int32",
                                "local",       "memory",      "matrix_fp16", "matrix_tf32",
                                "matrix_fp64", "matrix_int8", "matrix_fp8"};

/// What an entry is matched against.
struct Identity {
  std::array<std::string, 3> names;  ///< The architecture, the name and the PCI id.
  double gib;
};

Identity identity_of(const DeviceInfo& device, const std::filesystem::path& root) {
  return {{device.architecture, device.name, device.pci ? os::pci_id(*device.pci, root) : ""},
          static_cast<double>(device.memory_bytes) / 0x1p30};
}

struct Entry {
  std::vector<std::string> patterns;
  std::array<std::optional<double>, peak_names.size()> figures;  ///< By Peak.
  std::optional<double> boost_mhz;
  std::optional<double> cache_mib;
  double least_gib = 0;      ///< With less memory, it is another product of the same name, or a partition.
  double least_mhz = 0;      ///< A lower clock is misreported.
  bool needs_boost = false;  ///< The drivers report a typical clock, and not the highest.

  bool fits(const Identity& device) const {
    const auto matches = [&](const std::string& pattern) {
      return std::ranges::any_of(device.names,
                                 [&](const std::string& name) { return os::fits_wildcards(pattern, name); });
    };
    return device.gib >= least_gib && std::ranges::any_of(patterns, matches);
  }
};

std::vector<Entry> load_entries() {
  std::vector<Entry> entries;
  load_json(paths::data() / "architectures.json", "clgauge-architectures", 1, [&](const JsonIn& root) {
    root.at("entries").each_item([&](const JsonIn& item) {
      Entry& entry = entries.emplace_back();
      item.required("match", entry.patterns);
      for (size_t i = 0; const char* name : peak_names) {
        item.optional(name, entry.figures.at(i++));
      }
      item.optional("boost_mhz", entry.boost_mhz);
      item.optional("cache_mib", entry.cache_mib);
      item.optional("least_gib", entry.least_gib);
      item.optional("least_mhz", entry.least_mhz);
      item.optional("needs_boost", entry.needs_boost);
    });
  });
  return entries;
}

const std::vector<Entry>& table() {
  static const std::vector<Entry> entries = load_entries();
  return entries;
}

std::optional<double> first_figure(const Identity& device, std::optional<double> Entry::* figure) {
  for (const Entry& entry : table()) {
    if (entry.*figure && entry.fits(device)) return entry.*figure;
  }
  return std::nullopt;
}

const Entry* entry_with(Peak peak, const Identity& device) {
  const auto found = std::ranges::find_if(table(), [&](const Entry& entry) {
    return entry.figures.at(static_cast<size_t>(peak)) && entry.fits(device);
  });
  return found != table().end() ? &*found : nullptr;
}

double rate_of(const Entry& entry, const DeviceInfo& device, Peak peak, double clock_mhz) {
  const double figure = entry.figures.at(static_cast<size_t>(peak)).value_or(0);
  return figure * (peak == Peak::memory ? 1e9 : static_cast<double>(device.compute_units) * clock_mhz * 1e6);
}

}  // namespace

std::optional<double> peak_of(const DeviceInfo& device, Peak peak, const std::filesystem::path& root) {
  if (peak == Peak::memory && device.memory_gb_per_second > 0) return device.memory_gb_per_second * 1e9;
  const Identity identity = identity_of(device, root);
  const Entry* entry = entry_with(peak, identity);
  if (entry == nullptr) return std::nullopt;
  const auto reported = static_cast<double>(device.clock_mhz);
  const auto boost = first_figure(identity, &Entry::boost_mhz);
  const bool knows_clock = reported > 0 && reported >= entry->least_mhz && (boost || !entry->needs_boost);
  if (peak != Peak::memory && !knows_clock) return std::nullopt;
  return rate_of(*entry, device, peak, std::max(reported, boost.value_or(0)));
}

std::optional<double> peak_at(const DeviceInfo& device, Peak peak, double clock_mhz) {
  if (peak == Peak::memory) return peak_of(device, peak);
  const Entry* entry = entry_with(peak, identity_of(device, "/"));
  return entry != nullptr ? std::optional{rate_of(*entry, device, peak, clock_mhz)} : std::nullopt;
}

size_t last_level_cache_bytes(const DeviceInfo& device) {
  const double mib = first_figure(identity_of(device, "/"), &Entry::cache_mib).value_or(0);
  return std::max(device.cache_bytes, static_cast<size_t>(mib * 0x1p20));
}

std::optional<std::string> cache_remark(const DeviceInfo& device, size_t bytes) {
  const size_t cache = last_level_cache_bytes(device);
  if (device.is_cpu() || bytes < cache || bytes >= 8 * cache) return std::nullopt;
  return fmt::format("the device's cache of {} MiB can hold {}% of the data, so this is not its memory alone",
                     cache >> 20, 100 * cache / bytes);
}

}  // namespace clgauge
