#include "cli/run_setup.hpp"

#include <fmt/chrono.h>

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "run/campaign.hpp"
#include "run/plan.hpp"
#include "run/selection.hpp"

namespace clgauge {
namespace fs = std::filesystem;

namespace {

/// `cpu:0` is there for the speed-ups, for which one round is enough.
uint64_t rounds_for(const DeviceInfo& device, const RunOptions& options, uint64_t rounds) {
  const auto names_it = [&](const std::string& selector) { return lower_case(selector) != "all" && selects(selector, device); };
  return device.backend == "cpu" && std::ranges::none_of(options.devices, names_it) ? 1 : rounds;
}

}  // namespace

RunSetup set_up_run(const RunOptions& options, const os::Environment& environment) {
  KernelFiles{options.kernel_dir}.validate();
  const Choice choice{options.patterns, options.variants, parse_settings(options.settings)};
  // Mistakes in the arguments are reported before any driver is started.
  Suite suite = load_suite(options.suite.value_or("standard"));
  std::vector<Case> cases = plan_cases(suite, choice);

  const Discovery found = discover(backends_for(options.devices), environment, start_timeout(Seconds{options.timeout_seconds}));
  RunSetup setup{.results = {.run = describe_run(environment)}, .targets = select_targets(found, options.devices)};
  if (!options.suite && std::ranges::all_of(setup.targets, [](const Target& target) { return target.info.is_cpu(); })) {
    suite = load_suite("quick");
    cases = plan_cases(suite, choice);
  }

  RunInfo& run = setup.results.run;
  run.suite = suite.name;
  run.seed = options.seed.value_or(1);
  run.device_selectors = options.devices;
  run.sample_seconds = suite.sample_seconds;
  run.kernel_dir = options.kernel_dir.empty() ? "" : fs::absolute(options.kernel_dir).lexically_normal();
  const bool has_opencl = std::ranges::any_of(found.targets, [](const Target& target) { return target.info.backend == "opencl"; });
  for (const Absence& absence : found.absences) {
    if (absence.is_fault || (absence.backend == "opencl" && !has_opencl)) run.warnings.push_back(absence.text);
  }
  for (const Target& target : setup.targets) {
    enlist(setup.results, target.info, cases, rounds_for(target.info, options, options.rounds.value_or(suite.rounds)));
  }
  return setup;
}

fs::path choose_output(const std::optional<std::string>& named) {
  const std::string stem = fmt::format("clgauge-{}-{:%Y%m%d-%H%M%S}", os::host_name(), fmt::localtime(std::time(nullptr)));
  fs::path path = named.value_or(stem + ".json");
  for (int copy = 2; !named && fs::exists(path); ++copy) path = fmt::format("{}-{}.json", stem, copy);
  try {
    os::require_replaceable(path);
  } catch (const std::system_error& error) {
    throw InputError(std::string(error.what()) + ". Name another file with -o");
  }
  return path;
}

}  // namespace clgauge
