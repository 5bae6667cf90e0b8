#include "runner/tuning/tuner.hpp"

#include "analysis/verdict.hpp"
#include "runner/tuning/alternatives.hpp"

namespace clgauge {

namespace {

using MeasureWith = std::function<Result(const KernelParameters& changes)>;

/// The fastest of many trials was partly lucky, so it meets the defaults again, in fresh processes.
std::optional<double> confirmed_gain(Supervisor& supervisor, const MeasureWith& measure,
                                     const KernelParameters& start, const KernelParameters& changes) {
  std::array<std::vector<double>, 2> speeds;
  for (size_t round = 0; round < recommended_rounds; ++round) {
    for (const size_t side : {round % 2, 1 - round % 2}) {
      speeds.at(side).push_back(measure(side == 0 ? start : changes).speed());
      if (speeds.at(side).back() == 0) return std::nullopt;
    }
    supervisor.close_worker();
  }
  if (start == changes) return 0;
  constexpr double least_gain_percent = 1;
  const Judgement judgement =
      Cohort({{speeds[0], speeds[1]}}, {.threshold_percent = least_gain_percent}).judgement(0);
  return judgement.verdict == Verdict::improved ? std::optional{judgement.change_percent} : std::nullopt;
}

/// Those of a candidate's parameters that the case leaves open.
ParameterLists lists_to_search(const Catalogue& catalogue, const Case& bench_case) {
  ParameterLists lists = catalogue.variant_of(bench_case)->parameters;
  std::erase_if(lists, [&](const auto& list) {
    return list.second.size() < 2 || bench_case.params.contains(list.first);
  });
  return lists;
}

}  // namespace

TunedCase tune_case(const Catalogue& catalogue, Supervisor& supervisor, const RunInfo& run,
                    const Result& blank, Seconds budget) {
  const auto run_round = [&](const KernelParameters& changes, bool chooses) {
    Result result = blank;
    supervisor.run_case(result, {.bench_case = blank.bench_case,
                                 .seed = run.seed,
                                 .sample_seconds = run.sample_seconds,
                                 .kernel_parameters = changes,
                                 .chooses = chooses,
                                 .kernel_dir = run.kernel_dir,
                                 .kernel_file = catalogue.of(blank.bench_case).file(),
                                 .revision = blank.revision});
    return result;
  };
  TunedCase finding{.untuned = run_round({}, true), .trials = 1};
  const auto measure = [&](const KernelParameters& changes) { return run_round(changes, false); };
  const KernelParameters start = choice_of(catalogue, finding.untuned, supervisor.device());
  const Stopwatch searching;
  const auto attempt = [&](const KernelParameters& some) {
    const Result result = measure(some);
    ++finding.trials;
    return Trial{result.speed(), result.kernel_parameters};
  };
  const auto has_time = [&] { return searching.elapsed() < budget && !supervisor.lost(); };
  const Trial first{finding.untuned.speed(), finding.untuned.kernel_parameters};
  const auto lists = lists_to_search(catalogue, blank.bench_case);
  const KernelParameters changes = lists.empty() ? search_parameters(start, first, attempt, has_time)
                                                 : search_lists(lists, first.speed, attempt, has_time);
  supervisor.close_worker();

  if (changes == start) return finding;
  // A setting that is right beats first values that are not.
  const KernelParameters& rival = first.speed > 0 ? start : changes;
  if (const auto gain = confirmed_gain(supervisor, measure, rival, changes))
    finding.winner = {blank.bench_case, blank.revision, changes, *gain};
  return finding;
}

bool has_parameters_to_tune(const Catalogue& catalogue, const Case& bench_case, const DeviceInfo& device) {
  if (catalogue.of(bench_case).is_users())
    return catalogue.runs_on(bench_case, device.backend) && !lists_to_search(catalogue, bench_case).empty();
  try {
    auto parameters = describe(catalogue, {.bench_case = bench_case}, device).kernel_parameters;
    parameters.erase("ITERATIONS");
    return bench_case.variant == "portable" && !parameters.empty();
  } catch (const Unsupported&) {
    return false;
  }
}

}  // namespace clgauge
