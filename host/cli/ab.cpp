
#include "base/errors.hpp"
#include "base/text.hpp"
#include "cli/measuring.hpp"
#include "os/terminal.hpp"
#include "runner/gate.hpp"

namespace clgauge {
namespace fs = std::filesystem;

namespace {

os::Environment environment_with(os::Environment variables) {
  variables.merge(os::environment());
  return variables;
}

/// Unless it is named, `cpu:0` is only there for the speed-ups.
void drop_unnamed_cpu(RunSetup& setup, const RunOptions& options) {
  const auto is_dropped = [&](const DeviceInfo& device) {
    return device.is_host() && !is_named(device, options.devices);
  };
  for (const DeviceInfo& device : setup.results.devices) {
    if (!is_dropped(device)) continue;
    std::erase_if(setup.results.results, [&](const Result& result) { return result.device == device.id; });
    setup.results.run.rounds.erase(device.id);
  }
  std::erase_if(setup.results.devices, is_dropped);
  std::erase_if(setup.targets, [&](const Target& target) { return is_dropped(target.info); });
}

OutputFile output_of(const std::string& side, fs::path common) {
  if (common.extension() == ".json") common.replace_extension();
  return claim_output(common.string() + "." + side + ".json");
}

}  // namespace

Exit ab_command(const AbOptions& options) {
  os::catch_stop_signals();
  if (options.a.empty() && options.b.empty()) {
    throw InputError("ab needs --a NAME=VALUE or --b NAME=VALUE, or both");
  }
  RunOptions run = options.run;
  Progress progress;
  const Criteria& criteria = options.compare.criteria;
  const Catalogue catalogue = catalogue_for(run);
  take_known(catalogue, run, criteria.known, progress);
  const OutputFile common = claim_output(run.output);
  const auto [output_a, lock_a] = output_of("a", common.path);
  const auto [output_b, lock_b] = output_of("b", common.path);

  RunSetup setup_a = set_up_run(catalogue, run, environment_with(options.a));
  drop_unnamed_cpu(setup_a, run);
  RunSetup setup_b = set_up_repeat(catalogue, run, environment_with(options.b), setup_a.results);
  drop_unnamed_cpu(setup_b, run);
  // What the user set on purpose is recorded, whatever it is called.
  setup_a.results.run.environment.insert(options.a.begin(), options.a.end());
  setup_b.results.run.environment.insert(options.b.begin(), options.b.end());
  setup_a.results.run.trial = setup_b.results.run.trial =
      stable_hash_hex(setup_a.results.run.host + setup_a.results.run.started + output_a.string());

  InputGuard guard;
  guard.add("the known failures", options.compare.known_file);
  guard_inputs(catalogue, guard, run, setup_a);
  guard_inputs(catalogue, guard, run, setup_b);
  // A store has kernels and algorithms, which the other side's libraries might make differently.
  std::map<std::string, os::TempFolder> stores;
  const auto options_of = [&](const std::string& side, const fs::path& output, const RunSetup& setup,
                              const os::Environment& variables) {
    RunOptions own = run;
    if (!own.dump_dir.empty()) own.dump_dir /= side;
    guard.check_results_output(output);
    guard.check_dump(own.dump_dir, setup.results);
    Campaign::Options chosen = campaign_options(catalogue, own, output, stores[side]);
    chosen.rerun.variables = variables;
    return chosen;
  };
  // Both sides are checked before either is written.
  const Campaign::Options options_a = options_of("a", output_a, setup_a, options.a);
  Campaign::Options options_b = options_of("b", output_b, setup_b, options.b);
  Campaign a(std::move(setup_a.results), setup_a.targets, options_a, progress);
  options_b.leader = &a;
  Campaign b(std::move(setup_b.results), setup_b.targets, options_b, progress);
  announce(a, progress, "A ");
  announce(b, progress, "B ");
  try {
    take_turns({&a, &b}, &Campaign::run_next_round);
    look_again(a, b, criteria, progress);
    retry_flaky(b, criteria.known, progress);
  } catch (const Interrupted&) {
    progress.say("Stopped.");
  }

  for (Campaign* side : {&a, &b}) side->finish(os::stop_requested());
  const bool saved_a = save(a.results(), output_a, progress);
  const bool saved_b = save(b.results(), output_b, progress);
  progress.say("");
  const Exit code = report_comparison(a.results(), b.results(), options.compare);
  progress.say("");
  if (saved_a) say_where(a.results(), output_a, progress);
  if (saved_b) say_where(b.results(), output_b, progress);
  return unless_lost(code, saved_a && saved_b && a.results().run.omissions.empty());
}

}  // namespace clgauge
