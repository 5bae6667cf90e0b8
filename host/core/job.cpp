#include "core/job.hpp"

#include "base/errors.hpp"
#include "base/text.hpp"
#include "core/run.hpp"

namespace clgauge {
namespace {

const Benchmark& benchmark_of(const Catalogue& catalogue, const Job& job, const DeviceInfo& device) {
  const Variant* variant = catalogue.variant_of(job.bench_case);
  if (variant == nullptr) {
    throw Unsupported("this clgauge has no " + job.bench_case.benchmark + " with the variant " +
                      job.bench_case.variant);
  }
  for (const Feature feature : variant->needs) device.require(feature);
  return catalogue.of(job.bench_case);
}

/// In a handler: what was known so far, with the status that the exception stands for.
Outcome ended_by_exception(Outcome outcome) {
  const auto end_as = [&](Status status, const char* reason) {
    outcome.status = status;
    outcome.message = reason;
    outcome.rounds.clear();
    outcome.answer.reset();
    outcome.accuracy.clear();
  };
  try {
    throw;
  } catch (const Unchecked& reason) {
    end_as(Status::not_run, reason.what());
    outcome.unchecked = true;
    outcome.launches.reset();
  } catch (const TooSlow& reason) {
    end_as(Status::unsupported, reason.what());
    outcome.too_slow = true;
  } catch (const Unsupported& reason) {
    end_as(Status::unsupported, reason.what());
  } catch (const WrongResult& reason) {
    end_as(Status::wrong, reason.what());
  } catch (const BuildFailure& reason) {
    end_as(Status::build_failed, reason.what());
    outcome.log = reason.log;
  } catch (const InputChanged& reason) {
    end_as(Status::not_run, reason.what());
  } catch (const std::bad_alloc&) {
    end_as(Status::not_run, "the host has too little memory, or ulimit -v allows too little");
    outcome.unchecked = true;
  } catch (const std::exception& reason) {
    end_as(Status::error, reason.what());
  }
  return outcome;
}

/// In a handler: a kernel's own limits show only once it is built or launched. Returns whether the exception
/// tells of one, and `device` has been given it.
bool lower_limits(DeviceInfo& device, const DeviceInfo& reported, bool has_kernels) {
  try {
    throw;
  } catch (const GroupTooLarge& refusal) {
    return refusal.limit > 0 && refusal.limit < std::exchange(device.max_group_size, refusal.limit);
  } catch (const TooManyGroups&) {
    return std::exchange(device.max_groups, TooManyGroups::limit) > TooManyGroups::limit;
  } catch (const LocalMemoryTooLarge&) {
    // A driver may need more than the kernel declares: rusticl 22.3 counts it twice.
    return has_kernels && std::exchange(device.local_memory_bytes, device.local_memory_bytes / 2) ==
                              reported.local_memory_bytes;
  } catch (const std::exception&) {
    return false;
  }
}

/// The case starts again after each new limit, and so chooses smaller parameters.
Outcome run_round(const Benchmark& benchmark, const Job& job, Workbench& workbench,
                  const Observer& observer) {
  std::optional<TargetRefused> refusal;
  const auto with_refusal = [&](Outcome outcome) {
    if (!refusal) return outcome;
    outcome.note(refusal->what());
    outcome.log = trimmed(refusal->log + "\n" + outcome.log);
    return outcome;
  };
  for (DeviceInfo device = workbench.device().info();;) {
    std::unique_ptr<Mode> mode;
    std::optional<Run> run;
    mode = measuring_mode(*benchmark.find_variant(job.bench_case.variant), workbench, [&](const char* stage) {
      if (observer && run) observer(stage, run->outcome());
    });
    Run& own = run.emplace(benchmark, job, device, *mode);
    try {
      benchmark.body(own);
      if (own.outcome().status == Status::ok) return with_refusal(own.outcome());
      throw std::logic_error(benchmark.id +
                             " must call measure once, and then expect for each of its outputs");
    } catch (const TargetRefused& reason) {
      if (std::exchange(device.refuses_specific_target, true)) return ended_by_exception(own.outcome());
      refusal = reason;
    } catch (const std::exception&) {
      if (!lower_limits(device, workbench.device().info(), !own.outcome().kernels.empty()))
        return with_refusal(ended_by_exception(own.outcome()));
    }
  }
}

}  // namespace

Outcome execute(const Catalogue& catalogue, const Job& job, Workbench& workbench, const Observer& observer) {
  Outcome outcome{.status = Status::ok};
  try {
    const Benchmark& benchmark = benchmark_of(catalogue, job, workbench.device().info());
    if (job.makes_reference) {
      benchmark.make_reference(job, workbench);
      return outcome;
    }
    if (benchmark.body) {
      workbench.kept_between_rounds.reset();
      return run_round(benchmark, job, workbench, observer);
    }
    benchmark.own_round(job, workbench, observer, outcome);
    return outcome;
  } catch (const std::exception&) {
    return ended_by_exception(outcome);
  }
}

Outline describe(const Catalogue& catalogue, const Job& job, const DeviceInfo& device) {
  const Benchmark& benchmark = benchmark_of(catalogue, job, device);
  Mode only_describing;
  Run run(benchmark, job, device, only_describing);
  if (benchmark.body) benchmark.body(run);
  return run.outline();
}

}  // namespace clgauge
