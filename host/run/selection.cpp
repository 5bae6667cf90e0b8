#include "run/selection.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace clgauge {
namespace {

/// The backend in `cuda` or `cuda:1`; else empty.
std::string backend_in(const std::string& selector) {
  const std::string backend = lower_case(selector.substr(0, selector.find(':')));
  return std::ranges::find(backend_names(), backend) != backend_names().end() ? backend : "";
}

[[noreturn]] void refuse(const std::string& selector, const Discovery& found) {
  const std::string backend = backend_in(selector);
  std::vector<std::string> names;
  for (const Target& target : found.targets) {
    if (!backend.empty() && backend != target.info.backend) continue;
    names.push_back(target.info.id);
    if (backend.empty()) names.insert(names.end(), {target.info.backend, printable(target.info.name)});
  }
  std::string message = "no device matches '" + printable(selector) + "'.";
  if (!names.empty()) message += " " + suggest(selector, names);
  for (const Absence& absence : found.absences) {
    if (absence.backend == backend) message += "\n  " + printable(absence.text);
  }
  throw InputError(message + "\n`clgauge devices` lists the devices.");
}

}  // namespace

std::vector<std::string> backends_for(const std::vector<std::string>& selectors) {
  std::vector<std::string> backends = backend_names();
  std::erase_if(backends, [&](const std::string& backend) {
    const auto could_name = [&](const std::string& selector) {
      return backend_in(selector).empty() || backend_in(selector) == backend;
    };
    return !selectors.empty() && std::ranges::none_of(selectors, could_name);
  });
  return backends;
}

bool selects(const std::string& selector, const DeviceInfo& device) {
  const std::string wanted = lower_case(selector);
  if (!backend_in(wanted).empty()) return wanted == device.backend || wanted == device.id;
  // nvidia-smi writes GPU-<uuid> and eight digits of PCI domain; lspci writes no domain.
  const bool by_uuid = device.uuid && (wanted == *device.uuid || wanted == "gpu-" + *device.uuid);
  const bool by_pci = device.pci && (wanted == *device.pci || wanted == "0000" + *device.pci || "0000:" + wanted == *device.pci);
  const bool by_name = !wanted.empty() && lower_case(device.name).find(wanted) != std::string::npos;
  return wanted == "all" || by_uuid || by_pci || by_name;
}

std::vector<Target> select_targets(const Discovery& found, const std::vector<std::string>& selectors) {
  for (const auto& selector : selectors) {
    const auto matches = [&](const Target& target) { return selects(selector, target.info); };
    if (std::ranges::none_of(found.targets, matches)) refuse(selector, found);
  }
  const bool has_gpu = std::ranges::any_of(found.targets, [](const Target& target) { return !target.info.is_cpu(); });
  std::vector<Target> chosen = found.targets;
  std::erase_if(chosen, [&](const Target& target) {
    if (selectors.empty()) return has_gpu && target.info.is_cpu() && target.info.backend != "cpu";
    return std::ranges::none_of(selectors, [&](const std::string& selector) { return selects(selector, target.info); });
  });
  return chosen;
}

}  // namespace clgauge
