#include "runner/rerun.hpp"

#include <fmt/format.h>

#include "base/text.hpp"
#include "core/job.hpp"
#include "runner/plan/stages.hpp"
#include "runner/workers/drivers.hpp"

namespace clgauge {
namespace {

/// The kernel parameters that are not the defaults: those of an alternative, or of a baseline.
std::string inherited_parameters(const Catalogue& catalogue, const Result& result, const DeviceInfo& device) {
  if (result.kernel_parameters.empty() || result.tuned) return "";
  std::string options;
  try {
    const Job job{.bench_case = with_defaults_for_best(result.bench_case)};
    for (const auto& [name, default_value] : describe(catalogue, job, device).kernel_parameters) {
      const auto used = result.kernel_parameters.find(name);
      if (used == result.kernel_parameters.end() || used->second == default_value) continue;
      options += " --set " + shell_word(fmt::format("{}={}", name, used->second));
    }
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): the run will report it.
  }
  return options;
}

}  // namespace

std::string rerun_command(const Catalogue& catalogue, const Result& result, const DeviceInfo& device,
                          const RunInfo& run, const RerunOptions& options) {
  std::string command = options.variables.empty() ? "" : "env ";
  for (const auto& [name, value] : with_absolute_paths(options.variables)) {
    command += shell_word(name + "=" + value) + " ";
  }
  // A user's file has one benchmark, whose id may depend on the other files of the run.
  const std::string file = catalogue.of(result.bench_case).file();
  command += fmt::format("clgauge run {} -d {} --variant {}",
                         file.empty() ? result.bench_case.benchmark : result.bench_case.category(),
                         shell_word(result.device), result.bench_case.variant);
  for (const auto& [name, value] : result.bench_case.params) {
    command += name == input_param ? " --input " + shell_word(run.input)
                                   : " --set " + shell_word(name + "=" + to_string(value));
  }
  if (!file.empty()) command += " --kernels " + shell_word(file);
  command += inherited_parameters(catalogue, result, device);
  if (result.tuned) command += " --tuning " + shell_word(run.tuning);
  if (result.bench_case.variant == "mpi" && !run.mpi_launcher.empty()) {
    command += " --mpi-launcher " + shell_word(run.mpi_launcher);
  }
  command += fmt::format(" --seed {} --rounds 1", run.seed);
  if (run.sustain_seconds > 0) command += fmt::format(" --sustain {}", run.sustain_seconds);
  if (options.timeout) command += fmt::format(" --timeout {}", options.timeout->count());
  return run.kernel_dir.empty() ? command : command + " --kernel-dir " + shell_word(run.kernel_dir);
}

}  // namespace clgauge
