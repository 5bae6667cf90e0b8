#include "runner/supervisor.hpp"

#include <algorithm>

#include "base/random.hpp"
#include "base/text.hpp"
#include "os/machine.hpp"
#include "os/terminal.hpp"
#include "runner/build_ahead.hpp"
#include "runner/reduction.hpp"
#include "runner/tuning/alternatives.hpp"
#include "runner/workers/mpi_launcher.hpp"
#include "runner/workers/oclgrind.hpp"

namespace clgauge {
namespace {

/// Cases of one benchmark and problem share their inputs, and stay together.
void shuffle(std::vector<Result*>& results, const BenchmarkTable& benchmarks, uint64_t seed) {
  const auto rank = [seed](const Case& bench_case) {
    return Random{seed}.bits(stable_hash(bench_case.file_name("")));
  };
  std::map<const Result*, std::array<uint64_t, 3>> ranks;
  for (const Result* result : results) {
    const Case& bench_case = result->bench_case;
    ranks[result] = {rank({bench_case.benchmark, "", {}}), rank(benchmarks.problem_of(bench_case)),
                     rank(bench_case)};
  }
  std::ranges::sort(results, {}, [&](const Result* result) { return ranks.at(result); });
}

/// A kernel file whose text in this round was not that of the earlier rounds.
std::optional<std::string> edited_kernel(const Result& result, const Outcome& round) {
  for (const KernelRecord& kernel : round.kernels) {
    const auto earlier = std::ranges::find(result.kernels, kernel.file, &KernelRecord::file);
    if (earlier != result.kernels.end() && earlier->source_hash != kernel.source_hash) return kernel.file;
  }
  return std::nullopt;
}

}  // namespace

void Supervisor::run_round(std::vector<Result*> results, uint64_t shuffle_seed, const JobFor& job_for) {
  shuffle(results, options_.catalogue->info(), shuffle_seed);
  const auto compile_seconds = build_new_cases(results, job_for);
  for (Result* result : results) {
    listener_->starting(*result);
    run_case(*result, job_for(*result));
    if (is_failure(result->status)) reduce(*result, job_for(*result));
    if (compile_seconds.contains(result->bench_case) && !result->rounds.empty()) {
      double& seconds = result->rounds.front().cold_start["compile"];
      seconds = std::max(seconds, compile_seconds.at(result->bench_case));
    }
    listener_->finished(*result);
  }
  close_worker();
}

std::map<Case, double> Supervisor::build_new_cases(const std::vector<Result*>& results,
                                                   const JobFor& job_for) {
  // CPU runtimes do most of their compiling in the first launch.
  if (device().type != "gpu" || lost_) return {};
  std::vector<Job> jobs;
  for (const Result* result : results) {
    const Variant* variant = options_.catalogue->variant_of(result->bench_case);
    if (!result->rounds.empty() || variant == nullptr || variant->from_library) continue;
    Job job = jobs.emplace_back(job_for(*result));
    for (const KernelParameters& changes : alternatives_of(*options_.catalogue, job, device())) {
      job.kernel_parameters = changes;
      jobs.push_back(job);
    }
  }
  // Each worker needs a core, room for a context, and a few builds to make up for its start.
  const size_t workers =
      std::min({os::core_count(), device().memory_bytes >> 30, jobs.size() / 4, size_t{16}});
  if (workers < 2) return {};
  return build_ahead(target_, jobs, workers, options_, [this] { listener_->tick(); });
}

void Supervisor::run_case(Result& result, Job job) {
  job.reference_dir = ReferenceOutputs::folder_in(options_.store_folder).string();
  if (device().is_simulator) job.sample_seconds = job.sustain_seconds = 0;
  if (const auto obstacle = prepare_reference(job)) return result.add(*obstacle);
  const auto alternatives = alternatives_of(*options_.catalogue, job, device());
  const auto outcome =
      alternatives.empty()
          ? run_unsuspended(job)
          : run_best_alternative(job, alternatives, result.higher_is_better,
                                 [this](const Job& trial) { return run_unsuspended(trial); });
  if (!outcome) {
    result.status = Status::not_run;
    result.message = loss_;
    return;
  }
  const auto stop_for = [&](const std::string& change) {
    listener_->warn(change + ". Restore it and resume, or start a new run");
    throw Interrupted{};
  };
  // A worker declines a job only when the file of --input or --kernels is no longer the one that was planned
  // with.
  if (outcome->status == Status::not_run && !outcome->unchecked) stop_for(outcome->message);
  if (const auto file = edited_kernel(result, *outcome)) {
    stop_for(*file + " or a file that it includes has changed since the first round");
  }
  result.add(*outcome);
  if (!is_failure(result.status)) return;
  rerun_alone(result, job);
  if (result.unproven)
    result.message += "; this kernel is unproven on hardware, so the fault may be clgauge's";
}

std::optional<Outcome> Supervisor::prepare_reference(const Job& job) {
  const Benchmark* benchmark = options_.catalogue->find(job.bench_case.benchmark);
  if (benchmark == nullptr || !benchmark->make_reference || lost_) return std::nullopt;
  return reference_.prepare(*benchmark, job, target_, options_.timeout,
                            [this](const Target& target, const Job& own) {
                              // A card may take only one process at a time.
                              close_worker();
                              Supervisor alone(target, options_, *listener_);
                              const auto outcome = alone.run_unsuspended(own);
                              if (outcome && !is_failure(outcome->status)) alone.close_worker();
                              return outcome.value_or(Outcome{.message = alone.loss_});
                            });
}

std::optional<Outcome> Supervisor::run_unsuspended(const Job& job) {
  // Some schedulers and CPU limiters suspend a process all the time.
  constexpr int most_attempts = 5;
  for (int attempt = 1; worker_ || start_worker(); ++attempt) {
    const int continued = os::times_continued();
    const protocol::Reply reply = ask(protocol::Measure{job});
    Outcome outcome = reply.outcome;
    if (device().is_simulator && oclgrind::has_report(reply.printed))
      oclgrind::condemn(outcome, reply.printed, describe(*options_.catalogue, job, device()).kernels);
    if (os::times_continued() == continued) return outcome;
    if (attempt == most_attempts) {
      outcome.mark_disturbed("being suspended again and again");
      return outcome;
    }
    listener_->warn("the run was suspended, so the case that was under way is measured again");
    worker_.reset();
  }
  return std::nullopt;
}

protocol::Reply Supervisor::ask(const protocol::Request& request) {
  const auto* measure = std::get_if<protocol::Measure>(&request);
  // Where each launch has an output of its own, checking them may take as long again as running them.
  const Seconds own_length{measure != nullptr ? 2 * measure->job.sustain_seconds : 0};
  const Seconds timeout = std::min(options_.timeout + own_length, options_.time_left());
  if (measure == nullptr || measure->job.bench_case.variant != "mpi") return worker_->ask(request, timeout);
  return {.outcome = mpi::run_on_ranks(measure->job, options_.store_folder, options_.mpi_launcher,
                                       target_.driver.environment, timeout, [this] { listener_->tick(); })};
}

/// An earlier case may have damaged the process, so the suspect gets one to itself.
void Supervisor::rerun_alone(Result& result, Job job) {
  worker_.reset();
  job.dump_dir.clear();  // The dump of the failure is the one to keep.
  const auto alone = run_unsuspended(job);
  worker_.reset();
  if (!alone) return;
  result.intermittent = alone->status == Status::ok;
  if (result.intermittent) {
    result.message += "; intermittent: it passed alone in a fresh process";
  } else if (alone->status != result.status) {
    result.note("alone in a fresh process it was " + std::string(to_string(alone->status)) + ": " +
                alone->message);
  }
}

void Supervisor::reduce(Result& result, const Job& job) {
  // A driver that fails most kernels would otherwise be busy for hours.
  const Seconds all_reductions = 10 * options_.timeout;
  const Benchmark* benchmark = options_.catalogue->find(job.bench_case.benchmark);
  if (benchmark == nullptr || !benchmark->reduce || result.intermittent || reducing_ > all_reductions) return;
  const Stopwatch watch;
  const Seconds usual_timeout = options_.timeout;
  reduce_failure(result, job, *benchmark, usual_timeout, [&](const Job& trial, Seconds timeout, bool alone) {
    if (alone) worker_.reset();
    options_.timeout = timeout;
    auto outcome = run_unsuspended(trial);
    options_.timeout = usual_timeout;
    if (outcome && is_failure(outcome->status) && (alone || outcome->status != Status::wrong))
      worker_.reset();
    return outcome;
  });
  reducing_ += watch.elapsed();
}

bool Supervisor::start_worker() {
  // A driver may need a moment after a fault, so one failed start does not condemn the device.
  for (int attempt = 0; attempt < 2 && !lost_; ++attempt) {
    const Outcome opening = open().outcome;
    if (opening.status == Status::ok) return true;
    worker_.reset();
    loss_ = "the device no longer answers: " + opening.message;
    if (attempt == 0)
      listener_->warn(device().id + " did not start: " + opening.message + ". Trying once more");
  }
  if (!std::exchange(lost_, true)) {
    listener_->warn(device().id + " no longer answers; its remaining cases are not run");
  }
  return false;
}

protocol::Reply Supervisor::open(bool watches_condition) {
  try {
    worker_ = std::make_unique<Worker>(target_.driver, [this] { listener_->tick(); });
  } catch (const std::system_error& error) {
    return {.outcome = {.message = error.what()}};
  }
  const auto timeout = [this] { return std::min(start_timeout(options_.timeout), options_.time_left()); };
  protocol::Reply listing = worker_->list_devices(timeout());
  if (listing.outcome.status != Status::ok) return listing;
  listed_ = std::move(listing.devices);
  const auto index = index_in_worker(target_.index);
  if (!index) return {.outcome = {.status = Status::error, .message = "its driver no longer lists it"}};
  return worker_->ask(protocol::Open{*index, options_.store_folder.string(), watches_condition}, timeout());
}

std::optional<size_t> Supervisor::index_in_worker(size_t index) const {
  const auto match = match_devices(target_.siblings, listed_).at(index);
  return match && !match->by_elimination ? std::optional{match->index} : std::nullopt;
}

void Supervisor::close_worker(Seconds patience) {
  if (!worker_) return;
  if (const auto complaint = worker_->close(std::min(options_.timeout, patience))) {
    listener_->warn("the worker for " + device().id + " " + *complaint + "; its results stand");
  }
  worker_.reset();
}

}  // namespace clgauge
