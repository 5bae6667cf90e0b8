#include "cli/run_setup.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <set>
#include <span>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "run/campaign.hpp"
#include "run/plan.hpp"
#include "run/selection.hpp"

namespace clgauge {
namespace fs = std::filesystem;

namespace {

Choice choice_of(const RunOptions& options) {
  return {options.patterns, options.variants, parse_settings(options.settings)};
}

std::string kernel_dir_of(const RunOptions& options) {
  KernelFiles{options.kernel_dir}.validate();
  return options.kernel_dir.empty() ? "" : fs::canonical(options.kernel_dir);
}

/// `cpu:0` is there for the speed-ups, for which one round is enough.
uint64_t rounds_for(const DeviceInfo& device, const RunOptions& options, uint64_t usual) {
  return device.backend == "cpu" && !is_named(device, options) ? 1 : options.rounds.value_or(usual);
}

Discovery discover_for(const RunOptions& options, const os::Environment& environment) {
  return discover(backends_for(options.devices), environment,
                  start_timeout(Seconds{options.timeout_seconds}));
}

RunInfo begin_run(const RunOptions& options, const os::Environment& environment, const Discovery& found) {
  RunInfo run = describe_run(environment);
  run.device_selectors = options.devices;
  run.kernel_dir = kernel_dir_of(options);
  const bool has_opencl = std::ranges::any_of(
      found.targets, [](const Target& target) { return target.info.backend == "opencl"; });
  for (const Absence& absence : found.absences) {
    if (absence.is_fault || (absence.backend == "opencl" && !has_opencl)) {
      run.warnings.push_back(absence.text);
    }
  }
  return run;
}

/// The model's results for a device of its own; for any other device, those of the same backend.
std::map<Case, const Result*> precedents(const Results& model, const DeviceInfo* own,
                                         const std::string& backend) {
  std::map<Case, const Result*> found;
  for (const Result& result : model.results) {
    if (own != nullptr ? result.device == own->id : runs_on(result.which, backend)) {
      found.emplace(result.which, &result);
    }
  }
  return found;
}

/// A file may have been edited, or come from a release with other axes.
bool is_runnable(const Case& which) {
  const Benchmark* benchmark = find_benchmark(which.benchmark);
  return benchmark != nullptr && benchmark->accepts(which);
}

/// Takes over what the model settled for a device: its rounds, and each case's kernel parameters.
void enlist_like(Results& results, const Target& target, const std::vector<Case>& cases,
                 const RunOptions& options, const Results& model, const DeviceInfo* own) {
  uint64_t rounds = rounds_for(target.info, options, Suite{}.rounds);
  if (own != nullptr && model.run.rounds.contains(own->id)) {
    const uint64_t models = std::clamp<uint64_t>(model.run.rounds.at(own->id), 1, most_rounds);
    const bool was_named = own->backend != "cpu" || models > 1;
    rounds = was_named || is_named(target.info, options) ? options.rounds.value_or(models) : 1;
  }
  const size_t first = results.results.size();
  enlist(results, target.info, cases, rounds);
  if (own == nullptr) return;
  const auto earlier = precedents(model, own, own->backend);
  for (Result& result : std::span(results.results).subspan(first)) {
    const auto precedent = earlier.find(result.which);
    if (precedent != earlier.end() && precedent->second->revision == result.revision) {
      result.kernel_parameters = precedent->second->kernel_parameters;
    }
  }
}

void require_same_run(const RunOptions& options, const Results& unfinished) {
  const RunInfo& run = unfinished.run;
  const auto require = [](bool same, const std::string& what) {
    if (!same) {
      throw InputError("--resume: the run was started with other " + what +
                       ". Give the same options, or none");
    }
  };
  require(options.seed.value_or(run.seed) == run.seed, "inputs (--seed)");
  require(options.suite.value_or(run.suite) == run.suite, "cases (--suite)");
  require(options.devices.empty() || options.devices == run.device_selectors, "devices (-d)");
  require(options.kernel_dir.empty() || kernel_dir_of(options) == run.kernel_dir, "kernels (--kernel-dir)");
  for (const DeviceInfo& device : unfinished.devices) {
    if (!run.rounds.contains(device.id) || run.rounds.at(device.id) > most_rounds) {
      throw InputError("--resume: the file does not say how many rounds were planned");
    }
    require(device.backend == "cpu" ||
                options.rounds.value_or(run.rounds.at(device.id)) == run.rounds.at(device.id),
            "--rounds");
  }

  const Choice choice = choice_of(options);
  std::set<Case> cases;
  for (const Result& result : unfinished.results) {
    if (!is_runnable(result.which) || find_benchmark(result.which.benchmark)->revision != result.revision) {
      throw InputError("--resume: " + label(result.which) +
                       " is not the same in this clgauge. Start a new run");
    }
    require(choice.admits(result.which), "benchmarks or variants");
    cases.insert(result.which);
  }
  // With --baseline the cases came from that file, and not from the suite.
  if (choice.empty() || options.baseline) return;
  for (const Case& which : plan_cases(load_suite(run.suite), choice)) {
    const auto takes_it = [&](const DeviceInfo& device) { return runs_on(which, device.backend); };
    require(cases.contains(which) || std::ranges::none_of(unfinished.devices, takes_it), "cases");
  }
}

}  // namespace

bool is_named(const DeviceInfo& device, const RunOptions& options) {
  return std::ranges::any_of(options.devices, [&](const std::string& selector) {
    return lower_case(selector) != "all" && selects(selector, device);
  });
}

RunSetup set_up_run(const RunOptions& options, const os::Environment& environment) {
  // Mistakes in the arguments are reported before any driver is started.
  const Choice choice = choice_of(options);
  Suite suite = load_suite(options.suite.value_or("standard"));
  std::vector<Case> cases = plan_cases(suite, choice);

  const Discovery found = discover_for(options, environment);
  // In two steps: g++ 12 destroys a nested aggregate twice if a later initialiser throws.
  RunSetup setup{.targets = select_targets(found, options.devices)};
  setup.results.run = begin_run(options, environment, found);
  if (!options.suite && std::ranges::all_of(setup.targets, &DeviceInfo::is_cpu, &Target::info)) {
    suite = load_suite("quick");
    cases = plan_cases(suite, choice);
  }
  RunInfo& run = setup.results.run;
  run.suite = suite.name;
  run.seed = options.seed.value_or(1);
  run.sample_seconds = suite.sample_seconds;
  for (const Target& target : setup.targets) {
    enlist(setup.results, target.info, cases, rounds_for(target.info, options, suite.rounds));
  }
  return setup;
}

RunSetup set_up_repeat(const RunOptions& options, const os::Environment& environment, const Results& model) {
  const Choice choice = choice_of(options);
  plan_cases(load_suite("standard"), choice);  // It refuses names that mean nothing.
  std::optional<Suite> suite;
  std::vector<Case> replanned;
  if (options.suite || !choice.settings.empty()) {
    suite = load_suite(options.suite.value_or(model.run.suite));
    replanned = plan_cases(*suite, choice);
  }

  const Discovery found = discover_for(options, environment);
  RunSetup setup{{.run = begin_run(options, environment, found)}, {}};
  RunInfo& run = setup.results.run;
  run.suite = suite ? suite->name : model.run.suite;
  run.seed = options.seed.value_or(model.run.seed);
  run.sample_seconds = suite ? suite->sample_seconds : std::clamp(model.run.sample_seconds, 0.0, 60.0);

  const auto candidates =
      options.devices.empty() ? found.targets : select_targets(found, options.devices, model.devices);
  const auto again = find_again(model.devices, candidates);
  for (const Target& target : candidates) {
    const auto position = static_cast<size_t>(std::ranges::find(again, &target) - again.begin());
    const DeviceInfo* own = position < again.size() ? &model.devices[position] : nullptr;
    if (own == nullptr && options.devices.empty()) continue;
    std::vector<Case> cases = replanned;
    for (const auto& [which, result] : precedents(model, own, target.info.backend)) {
      if (!suite && is_runnable(which) && choice.admits(which)) cases.push_back(which);
    }
    enlist_like(setup.results, setup.targets.emplace_back(target), cases, options, model, own);
  }
  return setup;
}

RunSetup set_up_resume(const RunOptions& options, const os::Environment& environment, Results unfinished) {
  require_same_run(options, unfinished);
  KernelFiles{unfinished.run.kernel_dir}.validate();
  RunSetup setup{std::move(unfinished), {}};
  RunInfo& run = setup.results.run;
  const Discovery found = discover(backends_for(run.device_selectors), environment,
                                   start_timeout(Seconds{options.timeout_seconds}));
  const auto again = find_again(setup.results.devices, found.targets);
  for (size_t i = 0; i < again.size(); ++i) {
    const DeviceInfo& device = setup.results.devices[i];
    if (again[i] == nullptr) {
      run.warnings.push_back(device.id + " was not there when the run was resumed");
    } else if (again[i]->info.name != device.name || again[i]->info.driver != device.driver) {
      throw InputError(printable(
          fmt::format("--resume: {} was {} with driver {}, and is now {} with {}. Start a new run", device.id,
                      device.name, device.driver, again[i]->info.name, again[i]->info.driver)));
    } else {
      setup.targets.emplace_back(*again[i]).info.id = device.id;
    }
  }
  if (describe_run(environment).environment != run.environment) {
    run.warnings.emplace_back("the run was resumed with other driver variables");
  }
  setup.results.complete = false;
  return setup;
}

fs::path choose_output(const std::optional<std::string>& named) {
  const std::string stem =
      fmt::format("clgauge-{}-{:%Y%m%d-%H%M%S}", os::host_name(), fmt::localtime(std::time(nullptr)));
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
