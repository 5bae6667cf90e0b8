#include "runner/setup/setup.hpp"

#include <algorithm>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "results/backends.hpp"
#include "runner/campaign.hpp"
#include "runner/plan/fit.hpp"
#include "runner/plan/input_file.hpp"
#include "runner/plan/stages.hpp"
#include "runner/tuning/tuning.hpp"
#include "runner/workers/selection.hpp"
#include "user/user_kernels.hpp"

namespace clgauge {
namespace {

/// Whether a driver of this backend that lists no device may have had one that the selector means.
bool may_mean_lost_device(const std::string& selector, const std::string& backend,
                          const std::vector<Target>& chosen) {
  // GPUs are numbered first, so a CPU runtime moves up to a lost one's number.
  const auto took_its_number = [&](const Target& target) {
    return target.info.id == lower_case(selector) && target.info.backend == backend && target.info.is_cpu();
  };
  return lower_case(selector) == "all" || lower_case(selector) == backend ||
         std::ranges::any_of(chosen, took_its_number);
}

/// A run that falls back on other devices has not done what was asked.
void note_lost_devices(RunSetup& setup, const Discovery& found) {
  RunInfo& run = setup.results.run;
  const auto& selectors = run.device_selectors;
  for (const Absence& absence : found.absences) {
    const auto means_it = [&](const std::string& selector) {
      return may_mean_lost_device(selector, absence.backend, setup.targets);
    };
    if (!absence.is_fault || (!selectors.empty() && std::ranges::none_of(selectors, means_it))) continue;
    std::erase(run.warnings, absence.text);
    run.omissions.push_back(absence.text);
  }
  if (selectors.empty() && std::ranges::all_of(setup.targets, &DeviceInfo::is_host, &Target::info))
    run.omissions.emplace_back("no OpenCL or CUDA device was found. To measure only the host, give -d cpu:0");
}

}  // namespace

Catalogue catalogue_for(RunOptions& options, const RunInfo* earlier) {
  const bool inherits = earlier != nullptr && options.kernels.empty();
  if (inherits) options.kernels = earlier->kernels;
  if (earlier == nullptr && options.choice.patterns.empty() && !options.kernels.empty())
    options.choice.patterns = {user::category};
  Catalogue catalogue = Catalogue::built_in();
  try {
    user::add_kernels(catalogue, options.kernels);
  } catch (const InputError& error) {
    if (!inherits) throw;
    throw InputError(std::string("the earlier run had ") + error.what() +
                     ". If they have moved, name them with --kernels");
  }
  for (const CasePattern& pattern : options.excluded)
    as_input_error<InputError>("--exclude: ", [&] { require_meaning(catalogue, pattern); });
  return catalogue;
}

uint64_t rounds_for(const DeviceInfo& device, const RunOptions& options, uint64_t default_rounds) {
  if (device.is_simulator) return 1;
  const uint64_t rounds = options.rounds.value_or(options.sustain > Seconds{0} ? 1 : default_rounds);
  if (!device.is_host() || is_named(device, options.devices)) return rounds;
  return rounds >= rounds_for_speed_up && !options.baseline ? rounds_for_speed_up : 1;
}

Discovery discover_for(const std::vector<std::string>& selectors, const RunOptions& options,
                       const os::Environment& environment) {
  return discover(backends_for(selectors), environment, start_timeout(options.timeout));
}

RunInfo begin_run(const RunOptions& options, const os::Environment& environment, const Discovery& found) {
  RunInfo run = describe_run(environment);
  run.label = options.label;
  run.tags = options.tags;
  run.device_selectors = options.devices;
  run.selection = selection_of(options);
  run.kernel_dir = options.kernel_dir.string();
  run.kernels = options.kernels;
  run.sustain_seconds = options.sustain.count();
  run.mpi_launcher = options.mpi_launcher;
  const bool has_opencl = std::ranges::any_of(
      found.targets, [](const Target& target) { return backend_facts(target.info.backend).has_icds; });
  for (const Absence& absence : found.absences) {
    if (absence.is_fault || (backend_facts(absence.backend).has_icds && !has_opencl)) {
      run.warnings.push_back(absence.text);
    }
  }
  return run;
}

void take_suite(const Catalogue& catalogue, RunSetup& setup, const Suite& suite, const Choice& choice) {
  setup.suite_file = suite.file;
  setup.results.run.suite = suite.name;
  setup.results.run.kind = suite.kind;
  setup.results.run.sample_seconds = suite.sample_seconds;
  auto warnings = std::back_inserter(setup.results.run.warnings);
  std::ranges::copy(suite.warnings, warnings);
  std::ranges::copy(suite.misspellings, std::back_inserter(setup.results.run.omissions));
  std::ranges::copy(doubts_about(choice.settings), warnings);
  std::ranges::copy(left_out_by_settings(catalogue, suite, choice), warnings);
}

void enlist_stranded(const Catalogue& catalogue, Results& results, const std::vector<Case>& cases) {
  const auto device = std::ranges::find_if_not(results.devices, &DeviceInfo::is_host);
  for (const Case& bench_case : cases) {
    const auto runs_it = [&](const DeviceInfo& other) {
      return catalogue.runs_on(bench_case, other.backend);
    };
    const Variant& variant = *catalogue.variant_of(bench_case);
    if (variant.role != VariantRole::candidate || device == results.devices.end() ||
        std::ranges::any_of(results.devices, runs_it)) {
      continue;
    }
    Result& result = enlist_case(catalogue, results, device->id, bench_case);
    result.status = Status::unsupported;
    result.message =
        "it is written for the backend " + variant.backends.at(0) + ", of which this run has no device";
  }
}

bool is_runnable(const Catalogue& catalogue, const Case& bench_case) {
  const Benchmark* benchmark = catalogue.find(bench_case.benchmark);
  return benchmark != nullptr && benchmark->accepts(with_defaults_for_best(bench_case));
}

RunSetup set_up_run(const Catalogue& catalogue, const RunOptions& options,
                    const os::Environment& environment) {
  // Mistakes in the arguments are reported before any driver is started.
  const Choice& choice = options.choice;
  Suite suite = options.suite.value_or(load_suite("standard"));
  InputFile input(options.input.string());
  std::vector<Case> cases = input.adopt(plan_cases(catalogue, suite, choice), choice.settings);
  if (!options.input.empty() && std::ranges::none_of(cases, takes_input)) {
    throw InputError("--input is for the image and string benchmarks, and none of them is selected");
  }

  const Discovery found = discover_for(options.devices, options, environment);
  // In two steps: g++ 12 destroys a nested aggregate twice if a later initialiser throws.
  RunSetup setup{.targets = select_targets(found, options.devices)};
  setup.results.run = begin_run(options, environment, found);
  const auto is_slow = [](const Target& target) { return target.info.is_cpu() || target.info.is_simulator; };
  if (!options.suite && std::ranges::all_of(setup.targets, is_slow)) {
    suite = load_suite("quick");
    cases = input.adopt(plan_cases(catalogue, suite, choice), choice.settings);
  }
  RunInfo& run = setup.results.run;
  note_lost_devices(setup, found);
  take_suite(catalogue, setup, suite, choice);
  run.input = input.path();
  run.seed = options.seed.value_or(1);
  for (const Target& target : setup.targets) {
    enlist(catalogue, setup.results, target.info,
           with_fitted_cases(catalogue, cases, target.info, suite.name, choice.settings),
           rounds_for(target.info, options, suite.rounds));
  }
  enlist_stranded(catalogue, setup.results, cases);
  narrow(setup.results);
  if (!options.tuning.empty()) apply_tuning(options.tuning, setup.results);
  return setup;
}

}  // namespace clgauge
