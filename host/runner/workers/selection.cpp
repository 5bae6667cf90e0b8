#include "runner/workers/selection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "results/device_match.hpp"

namespace clgauge {
namespace {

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

/// Other tools take a device's number. Here it would be a part of a name: 0 is in `H100`.
void refuse_bare_number(const std::string& selector) {
  unsigned number = 0;
  const auto [end, error] = std::from_chars(selector.data(), selector.data() + selector.size(), number);
  if (error != std::errc{} || end != selector.data() + selector.size() || number >= 100) return;
  throw InputError(
      fmt::format("-d {0}: devices are numbered within a backend. Did you mean opencl:{1} or "
                  "cuda:{1}?\n`clgauge devices` "
                  "lists the devices.",
                  selector, number));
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

std::vector<Target> select_targets(const Discovery& found, const std::vector<std::string>& selectors,
                                   const std::vector<DeviceInfo>& before) {
  for (const auto& selector : selectors) {
    refuse_bare_number(selector);
    const auto matches = [&](const DeviceInfo& device) { return selects(selector, device); };
    if (std::ranges::none_of(found.targets, matches, &Target::info) &&
        std::ranges::none_of(before, matches)) {
      refuse(selector, found);
    }
  }
  const bool has_gpu = std::ranges::any_of(
      found.targets, [](const Target& target) { return !target.info.is_cpu() && !target.info.is_simulator; });
  std::vector<Target> chosen = found.targets;
  std::erase_if(chosen, [&](const Target& target) {
    if (selectors.empty()) return has_gpu && target.info.is_cpu() && !target.info.is_host();
    return std::ranges::none_of(selectors,
                                [&](const std::string& selector) { return selects(selector, target.info); });
  });
  return chosen;
}

std::vector<const Target*> find_again(const std::vector<DeviceInfo>& before,
                                      const std::vector<Target>& targets) {
  const std::vector<DeviceInfo> now = mapped(targets, &Target::info);
  std::vector<const Target*> found;
  for (const auto& match : match_devices(before, now)) {
    // A CPU runtime that is left over is not the GPU that has gone.
    const bool is_it =
        match && (!match->by_elimination || now[match->index].is_cpu() == before[found.size()].is_cpu());
    found.push_back(is_it ? &targets[match->index] : nullptr);
  }
  return found;
}

}  // namespace clgauge
