// A run that repeats another, for `--baseline` and for the second side of `ab`.

#include <algorithm>
#include <set>
#include <span>

#include "results/case_pattern.hpp"
#include "runner/campaign.hpp"
#include "runner/plan/fit.hpp"
#include "runner/plan/input_file.hpp"
#include "runner/setup/setup.hpp"
#include "runner/tuning/tuning.hpp"
#include "runner/workers/selection.hpp"

namespace clgauge {
namespace {

/// The model's results for a device of its own; for any other device, those of the same backend.
std::map<Case, const Result*> precedents(const Catalogue& catalogue, const Results& model,
                                         const DeviceInfo* own, const std::string& backend) {
  std::map<Case, const Result*> found;
  for (const Result& result : model.results) {
    if (own != nullptr ? result.device == own->id : catalogue.runs_on(result.bench_case, backend)) {
      found.emplace(result.bench_case, &result);
    }
  }
  return found;
}

/// Takes over what the model settled for a device: its rounds, and each case's kernel parameters.
void enlist_like(const Catalogue& catalogue, Results& results, const Target& target,
                 const std::vector<Case>& cases, const RunOptions& options, const Results& model,
                 const DeviceInfo* own) {
  uint64_t rounds = rounds_for(target.info, options, Suite{}.rounds);
  if (own != nullptr && model.run.rounds.contains(own->id)) {
    const uint64_t models = std::clamp<uint64_t>(model.run.rounds.at(own->id), 1, most_rounds);
    const bool was_named = !own->is_host() || is_named(*own, model.run.device_selectors);
    rounds = was_named || is_named(target.info, options.devices) ? options.rounds.value_or(models) : 1;
  }
  const size_t first = results.results.size();
  enlist(catalogue, results, target.info, cases, rounds);
  if (own == nullptr) return;
  const auto earlier = precedents(catalogue, model, own, own->backend);
  for (Result& result : std::span(results.results).subspan(first)) {
    const auto precedent = earlier.find(result.bench_case);
    if (precedent != earlier.end() && precedent->second->revision == result.revision &&
        !precedent->second->too_slow) {
      result.kernel_parameters = precedent->second->kernel_parameters;
      result.tuned = precedent->second->tuned;
    }
  }
}

/// The cases of the users' kernels and candidates that the model lacks, though its selection or this run's
/// `--kernels` asks for them.
std::vector<Case> new_kernels(const Catalogue& catalogue, const Results& model, const RunOptions& options) {
  const Selection selection = options.kernels == model.run.kernels ? model.run.selection : Selection{};
  const CaseFilter filter(selection, catalogue.info());
  Choice added;
  for (const Benchmark* benchmark : catalogue.listed()) {
    if (benchmark->is_users()) added.patterns.push_back(benchmark->id);
  }
  if (added.patterns.empty()) return {};
  std::vector<Case> cases = plan_cases(catalogue, load_suite("standard"), added);
  std::erase_if(cases, [&](const Case& bench_case) {
    return model.benchmarks.variant_of(bench_case) != nullptr || !filter.admits(bench_case) ||
           !options.choice.admits(bench_case);
  });
  return cases;
}

}  // namespace

RunSetup set_up_repeat(const Catalogue& catalogue, const RunOptions& options,
                       const os::Environment& environment, const Results& model) {
  const Choice& choice = options.choice;
  plan_cases(catalogue, load_suite("standard"), choice);  // It refuses names that mean nothing.
  InputFile input(options.input.empty() ? model.run.input : options.input.string());
  for (const Result& result : model.results) {
    // Another file, named on purpose, makes other cases.
    if (options.input.empty() && is_runnable(catalogue, result.bench_case) &&
        choice.admits(result.bench_case)) {
      input.require_source_of(result.bench_case);
    }
  }
  std::optional<Suite> suite;
  std::vector<Case> replanned;
  if (options.suite || !choice.settings.empty()) {
    suite = options.suite ? *options.suite : load_suite(model.run.suite);
    replanned = plan_cases(catalogue, *suite, choice);
  } else {
    replanned = new_kernels(catalogue, model, options);
  }

  const Discovery found = discover_for(options.devices, options, environment);
  RunSetup setup{{.run = begin_run(options, environment, found)}, {}};
  RunInfo& run = setup.results.run;
  run.suite = model.run.suite;
  run.kind = model.run.kind;
  run.sample_seconds = std::clamp(model.run.sample_seconds, 0.0, 60.0);
  if (suite) take_suite(catalogue, setup, *suite, choice);
  run.input = input.path();
  run.tuning = model.run.tuning;
  run.seed = options.seed.value_or(model.run.seed);
  if (options.sustain == Seconds{0})
    run.sustain_seconds = std::clamp(model.run.sustain_seconds, 0.0, 86400.0);

  const auto candidates =
      options.devices.empty() ? found.targets : select_targets(found, options.devices, model.devices);
  const auto again = find_again(model.devices, candidates);
  std::set<Case> planned;
  for (const Target& target : candidates) {
    const auto position = static_cast<size_t>(std::ranges::find(again, &target) - again.begin());
    const DeviceInfo* own = position < again.size() ? &model.devices[position] : nullptr;
    if (own == nullptr && options.devices.empty()) continue;
    std::vector<Case> cases =
        with_fitted_cases(catalogue, replanned, target.info, run.suite, choice.settings);
    for (const auto& [bench_case, result] : precedents(catalogue, model, own, target.info.backend)) {
      if (!suite && is_runnable(catalogue, bench_case) && choice.admits(bench_case))
        cases.push_back(bench_case);
    }
    std::ranges::copy(cases, std::inserter(planned, planned.end()));
    enlist_like(catalogue, setup.results, setup.targets.emplace_back(target),
                input.adopt(cases, choice.settings), options, model, own);
  }
  enlist_stranded(catalogue, setup.results, {planned.begin(), planned.end()});
  narrow(setup.results);
  if (!options.tuning.empty()) apply_tuning(options.tuning, setup.results);
  return setup;
}

}  // namespace clgauge
