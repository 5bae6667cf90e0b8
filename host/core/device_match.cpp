#include "core/device_match.hpp"

#include <array>
#include <map>

namespace clgauge {
namespace {

using Same = bool (*)(const DeviceInfo&, const DeviceInfo&);

bool same_uuid(const DeviceInfo& a, const DeviceInfo& b) { return a.uuid && a.uuid == b.uuid; }
bool same_pci(const DeviceInfo& a, const DeviceInfo& b) { return a.pci && a.pci == b.pci; }
bool same_name(const DeviceInfo& a, const DeviceInfo& b) { return a.name == b.name; }

}  // namespace

std::vector<std::optional<DeviceMatch>> match_devices(const std::vector<DeviceInfo>& before,
                                                      const std::vector<DeviceInfo>& after) {
  std::vector<std::optional<DeviceMatch>> matches(before.size());
  std::vector<bool> taken(after.size());
  for (const Same same : std::array<Same, 3>{same_uuid, same_pci, same_name}) {
    // Two drivers may offer one card, so a match on the same platform comes first.
    for (const bool same_platform : {true, false}) {
      for (size_t i = 0; i < before.size(); ++i) {
        for (size_t j = 0; j < after.size() && !matches[i]; ++j) {
          if (taken[j] || before[i].backend != after[j].backend || !same(before[i], after[j])) continue;
          if (same_platform && before[i].platform != after[j].platform) continue;
          matches[i] = DeviceMatch{j};
          taken[j] = true;
        }
      }
    }
  }

  std::map<std::string, std::array<std::vector<size_t>, 2>> left_by_backend;
  for (size_t i = 0; i < before.size(); ++i) {
    if (!matches[i]) left_by_backend[before[i].backend][0].push_back(i);
  }
  for (size_t j = 0; j < after.size(); ++j) {
    if (!taken[j]) left_by_backend[after[j].backend][1].push_back(j);
  }
  for (const auto& [backend, left] : left_by_backend) {
    if (left[0].size() == 1 && left[1].size() == 1) matches[left[0][0]] = DeviceMatch{left[1][0], true};
  }
  return matches;
}

}  // namespace clgauge
