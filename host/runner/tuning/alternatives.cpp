#include "runner/tuning/alternatives.hpp"

#include <algorithm>

#include "base/containers.hpp"
#include "base/errors.hpp"

namespace clgauge {
namespace {

/// A smaller gain in one round may be noise, and the choice would then change from run to run.
constexpr double clear_gain = 1.05;

std::optional<Outline> outline_if_supported(const Catalogue& catalogue, const Job& job,
                                            const DeviceInfo& device) {
  try {
    return describe(catalogue, job, device);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

bool is_ok(const std::optional<Outcome>& outcome) { return outcome && outcome->status == Status::ok; }

}  // namespace

std::vector<KernelParameters> alternatives_of(const Catalogue& catalogue, const Job& job,
                                              const DeviceInfo& device) {
  const bool is_settled =
      !job.kernel_parameters.empty() || std::ranges::any_of(job.bench_case.params, [](const auto& param) {
        return is_kernel_parameter(param.first);
      });
  // A kernel under --kernel-dir may not know the parameters.
  if (!job.chooses || is_settled || job.sample_seconds == 0 || !job.kernel_dir.empty() ||
      !job.kernel_file.empty())
    return {};
  const auto defaults = outline_if_supported(catalogue, job, device);
  if (!defaults) return {};
  std::vector<KernelParameters> known{defaults->kernel_parameters};
  std::vector<KernelParameters> alternatives;
  for (const KernelParameters& changes : defaults->alternatives) {
    Job trial = job;
    trial.kernel_parameters = changes;
    const auto outline = outline_if_supported(catalogue, trial, device);
    if (outline && add_once(known, outline->kernel_parameters)) alternatives.push_back(changes);
  }
  return alternatives;
}

KernelParameters choice_of(const Catalogue& catalogue, const Result& result, const DeviceInfo& device) {
  if (result.alternatives.empty() ||
      result.alternatives.front().kernel_parameters == result.kernel_parameters)
    return {};
  KernelParameters choice;
  for (const KernelParameters& changes : alternatives_of(
           catalogue, {.bench_case = result.bench_case, .sample_seconds = 1, .chooses = true}, device)) {
    if (changes.size() > choice.size() && std::ranges::includes(result.kernel_parameters, changes))
      choice = changes;
  }
  return choice;
}

std::optional<Outcome> run_best_alternative(Job& job, const std::vector<KernelParameters>& alternatives,
                                            bool higher_is_better, const RunRound& run) {
  Job trial = job;
  trial.sustain_seconds = 0;
  auto usual = run(trial);
  if (!usual || !is_ok(usual)) return usual;
  std::vector<Alternative> tried{{usual->kernel_parameters, usual->rounds.at(0).value}};
  const auto gain_of = [&](double value) {
    return higher_is_better ? value / tried.front().value : tried.front().value / value;
  };
  const auto wins = [&](double value) { return gain_of(value) > clear_gain; };
  const auto run_with = [&](Job& some, const KernelParameters& changes) {
    some.kernel_parameters = changes;
    auto outcome = run(some);
    if (!outcome) return outcome;
    outcome->alternatives = tried;
    if (is_failure(outcome->status) && !changes.empty()) {
      outcome->message += "; it ran with the alternative " + parameters_text(changes);
      job.kernel_parameters = changes;
    }
    return outcome;
  };

  const auto limit = usual->rounds.at(0).limit;
  const bool has_room = !limit || wins(*limit);
  trial.dump_dir.clear();
  trial.records_code = false;
  trial.rounds *= 2;  // A trial then checks half as many launches as a round.
  KernelParameters best;
  double best_value = tried.front().value;
  for (size_t i = 0; has_room && i < alternatives.size(); ++i) {
    auto outcome = run_with(trial, alternatives[i]);
    if (outcome && outcome->status == Status::unsupported) continue;
    if (!outcome || !is_ok(outcome)) return outcome;
    tried.push_back({outcome->kernel_parameters, outcome->rounds.at(0).value});
    if (gain_of(tried.back().value) <= gain_of(best_value)) continue;
    best_value = tried.back().value;
    best = alternatives[i];
  }
  if (!wins(best_value) && job.sustain_seconds == 0) {
    usual->alternatives = tried;
    return usual;
  }

  // The defaults may have been unlucky, so they get a second trial before they lose.
  if (wins(best_value)) {
    auto again = run_with(trial, {});
    if (!again || !is_ok(again)) return again;
    if (gain_of(again->rounds.at(0).value) > 1) tried.front().value = again->rounds.at(0).value;
  }
  // The fastest of several was partly lucky, so the round that counts is a fresh one.
  return run_with(job, wins(best_value) ? best : KernelParameters{});
}

}  // namespace clgauge
