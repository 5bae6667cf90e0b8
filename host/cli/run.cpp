#include "cli/running.hpp"
#include "os/terminal.hpp"
#include "report/summary.hpp"

namespace clgauge {

Exit run_command(const RunOptions& options) {
  os::catch_stop_signals();
  const auto output = choose_output(options.output);
  RunSetup setup = set_up_run(options, os::environment());
  const os::TempFolder store;
  Progress progress;
  Campaign campaign(std::move(setup.results), setup.targets, campaign_options(options, output, store), progress);
  announce(campaign, progress);
  try {
    while (campaign.run_next_round()) continue;
  } catch (const Interrupted&) {
    progress.say("Stopped.");
  }

  progress.say("");
  print(summary_text(campaign.results(), Screen::of(stdout)) + "\n");
  const bool saved = conclude(campaign, output, progress);
  const Exit code = exit_code_of(campaign.results());
  return code == Exit::ok && !saved ? Exit::incomplete : code;
}

}  // namespace clgauge
