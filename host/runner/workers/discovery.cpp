#include "runner/workers/discovery.hpp"

#include <algorithm>

#include "os/icd.hpp"
#include "os/paths.hpp"
#include "results/backends.hpp"
#include "runner/workers/drivers.hpp"

namespace clgauge {
namespace {

void ask(const Driver& driver, Seconds timeout, std::vector<Target>& targets,
         std::vector<Absence>& absences) {
  Worker worker(driver);
  const protocol::Reply reply = worker.list_devices(timeout);
  // One library may be registered under several names.
  const auto is_known = [&](const Target& known) {
    return known.info.driver_file == reply.devices.front().driver_file;
  };
  if (!reply.devices.empty() && std::ranges::any_of(targets, is_known)) return;
  for (size_t index = 0; index < reply.devices.size(); ++index) {
    targets.push_back({reply.devices[index], driver, reply.devices, index});
  }
  for (const std::string& reason : reply.outcome.notes) {
    absences.push_back({driver.backend, driver.name() + ": " + reason, true});
  }
  const bool is_fault = is_failure(reply.outcome.status);
  if (is_fault || (reply.outcome.status != Status::ok && !driver.speculative)) {
    const std::string& reason = reply.outcome.message;
    absences.push_back({driver.backend,
                        reason.starts_with(driver.name()) ? reason : driver.name() + ": " + reason,
                        is_fault});
  }
}

}  // namespace

Discovery discover(const std::vector<std::string>& backends, const os::Environment& environment,
                   Seconds timeout) {
  Discovery found;
  for (const auto& backend : backends) {
    if (!std::filesystem::exists(paths::worker(backend))) {
      found.absences.push_back({backend, backend + ": clgauge was built without this backend"});
      continue;
    }
    const size_t absences_before = found.absences.size();
    std::vector<Target> targets;
    const auto drivers = backend_facts(backend).has_icds ? opencl_drivers(environment)
                                                         : std::vector{Driver{backend, "", environment}};
    for (const Driver& driver : drivers) ask(driver, timeout, targets, found.absences);
    if (targets.empty() && found.absences.size() == absences_before) {
      found.absences.push_back({backend, backend + ": no driver is installed (" + os::icd::advice() + ")"});
    }

    std::ranges::stable_partition(targets, [](const Target& target) { return !target.info.is_cpu(); });
    std::ranges::stable_partition(targets, [](const Target& target) { return !target.info.is_simulator; });
    for (size_t number = 0; Target & target : targets) {
      target.info.id = backend + ":" + std::to_string(number++);
      found.targets.push_back(std::move(target));
    }
  }
  return found;
}

// A short --timeout is meant for cases; a machine with many GPUs needs seconds to start their driver.
Seconds start_timeout(Seconds case_timeout) { return std::clamp(case_timeout, Seconds{10}, Seconds{60}); }

}  // namespace clgauge
