#include <fmt/format.h>

#include "analysis/checklist.hpp"
#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "os/terminal.hpp"
#include "results/results_file.hpp"
#include "runner/gate.hpp"
#include "runner/workers/mpi_launcher.hpp"

namespace clgauge {
namespace {

std::optional<Results> load_baseline(const RunOptions& options, const std::filesystem::path& output) {
  if (!options.baseline) return std::nullopt;
  InputGuard guard;
  guard.add_results("the baseline", *options.baseline);
  guard.check_output(output);
  Results baseline = load_results(*options.baseline);
  if (baseline.run.kind == SuiteKind::check) {
    throw InputError("--baseline: " + *options.baseline +
                     " is the file of a check. Give it to clgauge check --expect");
  }
  return baseline;
}

RunSetup set_up(const Catalogue& catalogue, const RunOptions& options, std::optional<Results> unfinished,
                const std::optional<Results>& baseline) {
  if (unfinished) return set_up_resume(catalogue, options, os::environment(), *std::move(unfinished));
  return baseline ? set_up_repeat(catalogue, options, os::environment(), *baseline)
                  : set_up_run(catalogue, options, os::environment());
}

}  // namespace

Exit run_command(RunOptions options, const CompareOptions& compare) {
  os::catch_stop_signals();
  Progress progress(options.quiet);
  const Criteria& criteria = compare.criteria;
  const auto [output, lock] = claim_output(options.output);
  const auto baseline = load_baseline(options, output);
  auto unfinished = options.resume ? std::optional<Results>(load_results(output)) : std::nullopt;
  const Catalogue catalogue = catalogue_for(options, unfinished ? &unfinished->run
                                                     : baseline ? &baseline->run
                                                                : nullptr);
  take_known(catalogue, options, criteria.known, progress);
  RunSetup setup = set_up(catalogue, options, std::move(unfinished), baseline);
  InputGuard guard;
  guard_inputs(catalogue, guard, options, setup);
  guard.add("the known failures", compare.known_file);
  guard.check_results_output(output);
  guard.check_dump(options.dump_dir, setup.results);
  const os::TempFolder store;
  Campaign::Options chosen = campaign_options(catalogue, options, output, store);
  chosen.headlines_first = !baseline && !options.quiet;
  Campaign campaign(std::move(setup.results), setup.targets, chosen, progress);
  announce(campaign, progress);
  try {
    while (campaign.run_next_round()) continue;
    if (baseline) look_again(*baseline, campaign, criteria, progress);
    retry_flaky(campaign, criteria.known, progress);
  } catch (const Interrupted&) {
    progress.say("Stopped.");
  }

  // The file comes first: printing may block on a pipe.
  campaign.finish(os::stop_requested());
  const Results& results = campaign.results();
  const bool saved = save(results, output, progress);
  progress.say("");
  if (!baseline)
    print(compare.write_alone(check_run(results, criteria.known), {screen_of(stdout), options.quiet}));
  Exit code =
      baseline ? report_comparison(*baseline, results, compare) : exit_code_of(results, criteria.known);
  progress.say("");
  if (saved) say_where(results, output, progress);
  if (saved && campaign.is_unfinished()) {
    progress.say("The run is incomplete. To do the rest: clgauge run --resume -o " +
                 shell_word(output.string()));
  }
  code = unless_lost(code, saved);
  if (code == Exit::ok || output == options.output.value_or(output.string()) ||
      !mpi::failing_ends_other_ranks(os::environment())) {
    return code;
  }
  progress.say(
      fmt::format("Exit code 0 stands for {}, at which mpirun would kill the other ranks. `clgauge fleet` "
                  "gives the verdict.",
                  static_cast<int>(code)));
  return Exit::ok;
}

}  // namespace clgauge
