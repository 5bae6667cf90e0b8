#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "results/result.hpp"
#include "runner/plan/plan.hpp"
#include "runner/setup/options.hpp"
#include "runner/workers/discovery.hpp"

namespace clgauge {

/// A run that is ready to start: its results, as far as they go, and the devices that will add to them.
struct RunSetup {
  Results results;
  std::vector<Target> targets;
  std::filesystem::path suite_file;  ///< If the cases were planned from one.
};

/// The built-in benchmarks with those of `--kernels`, or else of the run that is repeated or resumed. A new
/// run with no pattern gets one for only those. Throws InputError for a bad kernel, or an `--exclude` that
/// means nothing.
Catalogue catalogue_for(RunOptions& options, const RunInfo* earlier = nullptr);

// Each of these checks the options, finds the devices and plans their cases. They throw InputError, and
// write nothing.

RunSetup set_up_run(const Catalogue& catalogue, const RunOptions& options,
                    const os::Environment& environment);
/// A run with the devices, cases, seed and kernel parameters of `model`, as far as the options leave them.
RunSetup set_up_repeat(const Catalogue& catalogue, const RunOptions& options,
                       const os::Environment& environment, const Results& model);
/// The rest of the run in `unfinished`. Options that would have started another run are refused.
RunSetup set_up_resume(const Catalogue& catalogue, const RunOptions& options,
                       const os::Environment& environment, Results unfinished);

// What the three have in common.

/// `cpu:0` is there for the speed-ups, for which one round is enough.
uint64_t rounds_for(const DeviceInfo& device, const RunOptions& options, uint64_t default_rounds);
Discovery discover_for(const std::vector<std::string>& selectors, const RunOptions& options,
                       const os::Environment& environment);
RunInfo begin_run(const RunOptions& options, const os::Environment& environment, const Discovery& found);
/// Notes the suite that the cases were planned from, and what may be a mistake in it or in `--set`.
void take_suite(const Catalogue& catalogue, RunSetup& setup, const Suite& suite, const Choice& choice);
/// A file may have been edited, or come from a release with other axes.
bool is_runnable(const Catalogue& catalogue, const Case& bench_case);

// `--exclude` and `--shard`.

/// As a results file has it.
Selection selection_of(const RunOptions& options);

/// Throws InputError if the pattern names a benchmark, a variant, an axis or a value that no case can have.
void require_meaning(const Catalogue& catalogue, const CasePattern& pattern);

/// Drops the planned results that the run's selection excludes, or gives to other shards.
void narrow(Results& run);

/// A user's candidate for a backend that the run lacks must not go missing from its ranking.
void enlist_stranded(const Catalogue& catalogue, Results& results, const std::vector<Case>& cases);

}  // namespace clgauge
