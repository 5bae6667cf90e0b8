#include "runner/campaign.hpp"

#include <fmt/chrono.h>

#include <algorithm>
#include <set>

#include "analysis/headlines.hpp"
#include "base/containers.hpp"
#include "base/statistics.hpp"
#include "results/device_match.hpp"
#include "runner/plan/fit.hpp"
#include "runner/plan/plan.hpp"
#include "runner/plan/stages.hpp"
#include "runner/tuning/alternatives.hpp"
#include "runner/tuning/tuning.hpp"
#include "runner/workers/drivers.hpp"

namespace clgauge {
namespace {

/// Gives the cases that may still run the commands that repeat them.
Results with_reruns(const Catalogue& catalogue, Results results, const RerunOptions& options) {
  for (Result& result : results.results) {
    if (!result.is_open()) continue;
    const DeviceInfo& device = *std::ranges::find(results.devices, result.device, &DeviceInfo::id);
    result.rerun = rerun_command(catalogue, result, device, results.run, options);
  }
  return results;
}

/// The libraries that `--variant` names and that ran no case: mostly, they are not installed.
std::vector<std::string> absent_libraries(const Results& results) {
  std::vector<std::string> complaints;
  for (const std::string& name : results.run.selection.variants) {
    const auto is_its = [&](const Result& result) { return result.bench_case.variant == name; };
    const auto first = std::ranges::find_if(results.results, is_its);
    const auto ran = [&](const Result& result) {
      return is_its(result) && result.status != Status::unsupported;
    };
    if (first == results.results.end() || results.run.selection.shards > 1 ||
        std::ranges::any_of(results.results, ran))
      continue;
    const VariantInfo* variant = results.benchmarks.variant_of(first->bench_case);
    if (variant != nullptr && variant->from_library)
      complaints.push_back("no case of " + name + " ran: " + first->message);
  }
  return complaints;
}

}  // namespace

RunInfo describe_run(const os::Environment& environment) {
  return {.host = os::host_name(),
          .started = fmt::format("{:%Y-%m-%dT%H:%M:%SZ}", fmt::gmtime(std::time(nullptr))),
          .tool_version = CLGAUGE_VERSION,
          .os = os::system_name(),
          .cpu = os::cpu_name(),
          .environment = driver_variables(environment)};
}

Result& enlist_case(const Catalogue& catalogue, Results& results, const std::string& device,
                    const Case& bench_case) {
  const Benchmark& benchmark = catalogue.of(bench_case);
  if (results.benchmarks.find(benchmark.id) == nullptr)
    results.benchmarks.add(benchmark_info(catalogue, benchmark));
  Result& result = results.results.emplace_back();
  result.device = device;
  result.bench_case = bench_case;
  result.bound_by = bench_case.has("timing", "total") ? BoundBy::host : benchmark.bound_by;
  result.revision = benchmark.revision;
  result.unit = benchmark.unit_of(bench_case).name;
  result.higher_is_better = benchmark.unit_of(bench_case).higher_is_better;
  return result;
}

void enlist(const Catalogue& catalogue, Results& results, const DeviceInfo& device,
            const std::vector<Case>& cases, uint64_t rounds) {
  results.devices.push_back(device);
  results.run.rounds[device.id] = rounds;
  for (const Case& bench_case : cases) {
    if (catalogue.runs_on(bench_case, device.backend)) enlist_case(catalogue, results, device.id, bench_case);
  }
}

Campaign::Campaign(Results results, const std::vector<Target>& targets, Options options, Display& display)
    : results_(with_reruns(*options.supervising.catalogue, std::move(results), options.rerun)),
      options_(std::move(options)),
      display_(&display),
      writer_(options_.output, results_, catalogue(), display),
      earlier_seconds_(results_.run.duration_seconds) {
  for (const Target& target : targets)
    supervisors_.emplace_back(target, options_.supervising, static_cast<Listener&>(*this));
}

uint64_t Campaign::rounds_left(const Result& result) const {
  if (!result.is_open()) return 0;
  const auto answers = [&](const Supervisor& supervisor) {
    return supervisor.device().id == result.device && !supervisor.lost();
  };
  if (std::ranges::none_of(supervisors_, answers)) return 0;
  const uint64_t lacking =
      planned_rounds(result) - std::min<uint64_t>(planned_rounds(result), result.rounds.size());
  return result.status == Status::not_run ? std::max<uint64_t>(lacking, 1) : lacking;
}

bool Campaign::run_next_round() {
  if (add_smaller_cases()) replan();
  std::map<size_t, std::set<const Result*>> due_by_round;
  for (const Result& result : results_.results) {
    if (rounds_left(result) > 0 && !waits_for_best(result.bench_case))
      due_by_round[result.rounds.size()].insert(&result);
  }
  if (due_by_round.empty()) {
    if (!begin_next_stage(results_)) return false;
    display_->next_stage(*this);
    replan();
    return true;
  }
  const std::set<const Result*>& due = due_by_round.begin()->second;
  // Building all the kernels of a long run takes a while, and its first figures should not wait for that.
  constexpr size_t many_cases = 40;
  const auto is_early = [&](const Result& result) {
    return due.contains(&result) && result.rounds.empty() && is_headline(result.bench_case);
  };
  if (options_.headlines_first && due.size() >= many_cases && run_where(is_early)) return true;
  return run_where([&](const Result& result) { return due.contains(&result); });
}

void Campaign::replan() {
  results_ = with_reruns(catalogue(), std::move(results_), options_.rerun);
  writer_.invalidate();
  display_->replanned(*this);
}

std::optional<Case> Campaign::smaller_than(const Result& result) const {
  const std::string& suite = results_.run.suite;
  if (suite != "standard" && suite != "quick" && suite != "brief") return std::nullopt;
  return next_smaller(catalogue(), result.bench_case, parse_settings(results_.run.selection.settings));
}

bool Campaign::add_smaller_cases() {
  std::vector<std::pair<std::string, Case>> lacking;
  for (const Result& result : results_.results) {
    const auto smaller = result.too_slow ? smaller_than(result) : std::nullopt;
    const auto is_it = [&](const Result& other) {
      return other.device == result.device && other.bench_case == smaller;
    };
    if (smaller && std::ranges::none_of(results_.results, is_it))
      lacking.emplace_back(result.device, *smaller);
  }
  for (const auto& [device, bench_case] : lacking) enlist_case(catalogue(), results_, device, bench_case);
  return !lacking.empty();
}

bool Campaign::run_further_round(const std::map<const Result*, uint64_t>& wanted) {
  return run_where([&](const Result& result) {
    const bool can_run = result.status == Status::ok || rounds_left(result) > 0;
    return can_run && wanted.contains(&result) && result.rounds.size() < wanted.at(&result);
  });
}

void Campaign::discard_rounds(const Result& disturbed) {
  Outcome fresh{.kernel_parameters = disturbed.kernel_parameters,
                .alternatives = disturbed.alternatives,
                .kernels = disturbed.kernels};
  for (const auto& cause : disturbed.disturbed_by) {
    fresh.note("measured again, as its first rounds met " + cause);
  }
  static_cast<Outcome&>(own(disturbed)) = std::move(fresh);
  writer_.invalidate();
}

void Campaign::count_failures(const Result& failed) {
  constexpr uint64_t enough = 10;
  const auto runs_it = [&](const Supervisor& one) { return one.device().id == failed.device; };
  const auto supervisor = std::ranges::find_if(supervisors_, runs_it);
  if (supervisor == supervisors_.end() || failed.attempts) return;
  Attempts attempts;
  const auto count = [&](const Result& result) {
    attempts.total += result.rounds.size();
    if (!is_failure(result.status)) return;
    // The supervisor repeats a failure once, alone.
    attempts.total += 2;
    attempts.failed += result.intermittent ? 1 : 2;
  };
  count(failed);
  while (attempts.total < enough && !supervisor->lost()) {
    Result again{{.kernel_parameters = failed.kernel_parameters}, failed.device, failed.bench_case};
    Job job = job_for(again);
    job.dump_dir.clear();
    display_->starting(failed);
    supervisor->run_case(again, job);
    supervisor->close_worker();
    if (supervisor->lost() || again.status == Status::unsupported || again.unchecked) break;
    count(again);
  }
  own(failed).attempts = attempts;
}

bool Campaign::run_where(const std::function<bool(const Result&)>& wanted) {
  bool ran = false;
  for (Supervisor& supervisor : supervisors_) {
    std::vector<Result*> due;
    for (Result& result : results_.results) {
      if (result.device == supervisor.device().id && wanted(result)) due.push_back(&result);
    }
    if (due.empty()) continue;
    const uint64_t shuffle_seed = results_.run.seed * most_rounds + due.front()->rounds.size();
    supervisor.run_round(due, shuffle_seed, [this](const Result& result) { return job_for(result); });
    ran = true;
  }
  return ran;
}

const DeviceInfo& Campaign::device_of(const Result& result) const {
  return *std::ranges::find(results_.devices, result.device, &DeviceInfo::id);
}

const Result* Campaign::led_by(const Result& result) const {
  if (options_.leader == nullptr) return nullptr;
  const Results& theirs = options_.leader->results();
  const auto match =
      match_devices(results_.devices, theirs.devices).at(&device_of(result) - results_.devices.data());
  const auto found = std::ranges::find_if(theirs.results, [&](const Result& other) {
    return match && other.device == theirs.devices[match->index].id && other.bench_case == result.bench_case;
  });
  return found != theirs.results.end() && !found->rounds.empty() ? &*found : nullptr;
}

Job Campaign::job_for(const Result& result) const {
  // With five rounds, such a case would take a minute.
  constexpr double longest_launch_seconds = 10;
  const bool is_new = result.rounds.empty() && result.kernel_parameters.empty();
  const Result* model = is_new ? led_by(result) : nullptr;
  const Round earlier = result.rounds.empty() ? Round{} : result.rounds.back();
  // A user's file has no smaller size, but a variant that is only there for comparison can be left out.
  const bool is_extra = result.bench_case.params.contains(input_param) &&
                        results_.run.selection.variants.empty() && result.bench_case.variant != "portable" &&
                        result.bench_case.variant != "reference";
  const bool dumps = !options_.dump_dir.empty() && result.rounds.empty();
  return {
      .bench_case = result.bench_case,
      .seed = results_.run.seed,
      .round = result.rounds.size(),
      .rounds = planned_rounds(result),
      .earlier_launches = result.launches.value_or(Launches{}),
      .earlier_iterations = earlier.iterations,
      .earlier_launch_seconds = earlier.seconds.empty() ? 0 : median(earlier.seconds),
      .longest_launch_seconds =
          is_new && model == nullptr && (is_extra || smaller_than(result)) ? longest_launch_seconds : 0,
      .sample_seconds = results_.run.sample_seconds,
      .sustain_seconds = results_.run.sustain_seconds,
      .kernel_parameters = model != nullptr
                               ? choice_of(catalogue(), *model, options_.leader->device_of(*model))
                               : result.kernel_parameters,
      // The host's noise would decide.
      .chooses = is_new && model == nullptr && result.bound_by == BoundBy::device,
      .kernel_dir = results_.run.kernel_dir,
      .kernel_file = catalogue().of(result.bench_case).file(),
      .revision = result.revision,
      .reference_dir = ReferenceOutputs::folder_in(options_.supervising.store_folder).string(),
      .input = results_.run.input,
      .reduced_kernel = result.reduced_kernel,
      .records_code = results_.run.sample_seconds > 0 && rounds_left(result) > 0 && rounds_left(result) <= 2,
      .dump_dir = dumps ? (options_.dump_dir / result.bench_case.file_name(result.device)).string() : ""};
}

void Campaign::finished(const Result& result) {
  results_.run.duration_seconds = earlier_seconds_ + running_.elapsed().count();
  if (result.rounds.size() <= 1 && !result.kernel_parameters.empty())
    own(result).rerun = rerun_command(catalogue(), result, device_of(result), results_.run, options_.rerun);
  writer_.save(result, job_for(result));
  display_->finished(result);
  for (const std::string& omission : result.omissions) omit(omission);
  if (result.exceeds_limit()) {
    warn(results_.benchmarks.label(result.bench_case) + " on " + result.device +
         " is above the hardware's limit, so the timer, the driver or the limit is wrong");
  }
  for (const auto& cause : result.disturbed_by) {
    warn(result.device + " was disturbed by " + cause + ", so the cases marked so may read too slow");
  }
}

void Campaign::warn(const std::string& text) {
  if (add_once(results_.run.warnings, text)) display_->warn(text);
}

void Campaign::omit(const std::string& text) {
  if (add_once(results_.run.omissions, text)) display_->warn(text);
}

void Campaign::finish(bool interrupted) {
  const auto lacks_rounds = [&](const Result& result) {
    return result.is_open() &&
           (result.status == Status::not_run || result.rounds.size() < planned_rounds(result));
  };
  is_unfinished_ = interrupted || std::ranges::any_of(results_.results, lacks_rounds);
  for (const std::string& advice : tuning_advice(catalogue(), results_)) warn(advice);
  for (const std::string& library : absent_libraries(results_)) omit(library);
  results_.complete = !is_unfinished_ && results_.run.omissions.empty() &&
                      std::ranges::none_of(results_.results, &Result::unchecked);
  results_.run.duration_seconds = earlier_seconds_ + running_.elapsed().count();
  writer_.close();
}

}  // namespace clgauge
