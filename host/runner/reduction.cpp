#include "runner/reduction.hpp"

namespace clgauge {
namespace {

struct TimeIsUp {};

}  // namespace

void reduce_failure(Result& result, Job job, const Benchmark& benchmark, Seconds time_limit,
                    const Attempt& attempt) {
  const Stopwatch reducing;
  // Each kernel that hangs takes all that it is given.
  const Seconds timeout = result.status == Status::timed_out ? time_limit / 12 : time_limit;
  job.sample_seconds = job.sustain_seconds = 0;
  job.dump_dir.clear();
  std::optional<Reduction> smallest;
  const Job whole = job;
  try {
    benchmark.reduce(whole, result, [&](const std::string& kernel, const Reduction& finding) {
      if (reducing.elapsed() > time_limit) throw TimeIsUp{};
      Job trial = job;
      trial.reduced_kernel = kernel;
      auto outcome = attempt(trial, timeout, false);
      if (!outcome) throw TimeIsUp{};
      if (outcome->status != result.status) return std::optional<Outcome>{};
      job = trial;
      smallest = finding;
      return outcome;
    });
  } catch (const TimeIsUp&) {
    result.note("its reduction was cut short; --timeout gives it longer");
  }
  auto confirmed = smallest ? attempt(job, time_limit, true) : std::nullopt;
  if (!confirmed || confirmed->status != result.status) return;
  for (const auto& note : result.notes) confirmed->note(note);
  static_cast<Outcome&>(result) = *std::move(confirmed);
  result.finding = smallest;
  result.reduced_kernel = job.reduced_kernel;
}

}  // namespace clgauge
