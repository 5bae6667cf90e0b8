#include <fmt/format.h>

#include <algorithm>

#include "base/text.hpp"
#include "cli/measuring.hpp"
#include "os/terminal.hpp"
#include "runner/tuning/tuner.hpp"

namespace clgauge {
namespace {

std::string finding_text(const TunedCase& finding) {
  const auto& [untuned, trials, winner] = finding;
  if (winner && untuned.status != Status::ok)
    return fmt::format("{} with its first values, and right with {}", to_string(untuned.status),
                       parameters_text(winner->kernel_parameters));
  if (untuned.status != Status::ok) return fmt::format("{}: {}", to_string(untuned.status), untuned.message);
  if (!winner) return "the defaults stand after " + counted(trials, "trial");
  return fmt::format("{:+.1f}% with {}, from {}", winner->gain_percent,
                     parameters_text(winner->kernel_parameters), counted(trials, "trial"));
}

}  // namespace

Exit tune_command(TuneOptions options) {
  os::catch_stop_signals();
  const auto [output, lock] = claim_output(options.run.output);
  const Catalogue catalogue = catalogue_for(options.run);
  Progress progress(true);
  const RunSetup setup = set_up_run(catalogue, options.run, os::environment());
  InputGuard guard;
  guard_inputs(catalogue, guard, options.run, setup);
  guard.check_output(output);
  refuse_results_file(output);
  for (const auto& warning : setup.results.run.warnings) progress.warn(warning);
  for (const auto& omission : setup.results.run.omissions) progress.warn(omission);
  const os::TempFolder store;
  Tuning tuning;
  Results tried{.complete = setup.results.run.omissions.empty()};
  try {
    for (const Target& target : setup.targets) {
      const DeviceInfo& device = target.info;
      const auto is_twin = [&](const Tuning::Model& model) {
        return model.backend == device.backend && model.name == device.name;
      };
      if (device.is_host() || device.is_simulator || std::ranges::any_of(tuning.devices, is_twin)) continue;
      Tuning::Model& model =
          tuning.devices.emplace_back(Tuning::Model{device.backend, device.name, device.driver});
      Supervisor supervisor(target, {&catalogue, options.run.timeout, store.path()}, progress);
      for (const Result& result : setup.results.results) {
        if (result.device != device.id || !has_parameters_to_tune(catalogue, result.bench_case, device))
          continue;
        const TunedCase finding = tune_case(catalogue, supervisor, setup.results.run, result, options.budget);
        print(printable(fmt::format("{:<9} {:<52} {}", device.id, catalogue.info().label(result.bench_case),
                                    finding_text(finding))) +
              "\n");
        if (finding.winner) model.cases.push_back(*finding.winner);
        tried.results.push_back(finding.untuned);
        tried.complete &= finding.untuned.status != Status::not_run;
        os::replace_file(output, {tuning_text(tuning)}, os::Flush::to_disk);
      }
    }
  } catch (const Interrupted&) {
    tried.complete = false;
  }
  progress.say(tried.results.empty() ? "Nothing was tuned: it takes a portable case or a candidate with "
                                       "kernel parameters, on OpenCL or CUDA."
                                     : "To use it: clgauge run --tuning " + shell_word(output.string()));
  return exit_code_of(tried);
}

}  // namespace clgauge
