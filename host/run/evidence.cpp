#include "run/evidence.hpp"

#include <fmt/format.h>

#include "core/benchmark.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace clgauge {
namespace fs = std::filesystem;

namespace {

std::string report_of(const Result& result, const DeviceInfo& device, const RunInfo& run) {
  std::string text;
  const auto line = [&](std::string_view name, const std::string& value) {
    text += fmt::format("{:<14}{}\n", name, printable(value));
  };
  line("case", label(result.which));
  line("status", std::string(to_string(result.status)));
  line("message", result.message);
  line("device", fmt::format("{} ({}, {})", device.name, device.id, device.platform));
  line("driver", device.driver);
  line("system", run.os);
  line("clgauge", run.tool_version);
  line("seed", std::to_string(run.seed));
  for (const auto& [name, value] : run.environment) line("environment", fmt::format("{}={}", name, value));
  for (const auto& note : result.notes) line("note", note);
  for (const auto& kernel : result.kernels) {
    line("kernel", fmt::format("{} in {}", kernel.name, fs::path(kernel.file).filename().string()));
    line("build options", kernel.build_options);
  }
  for (const auto& [buffer, index, expected, actual] : result.differences) {
    line("differs", fmt::format("{}[{}] is {}, expected {}", buffer, index, actual, expected));
  }
  line("rerun", result.rerun);
  return result.log.empty() ? text
                            : text + "\nWhat the compiler and the driver printed:\n" + result.log + "\n";
}

std::string script_of(const Result& result, const RunInfo& run) {
  std::string text =
      "#!/bin/sh\n# Repeats the case, and dumps its inputs and outputs into the current folder.\n";
  text += "PATH=\"$PATH\":" + shell_word(os::executable_path().parent_path().string()) + "\n";
  for (const auto& [name, value] : run.environment) {
    text += fmt::format("export {}={}\n", name, shell_word(value));
  }
  return text + result.rerun + " --dump dump\n";
}

}  // namespace

std::string rerun_command(const Result& result, const RunInfo& run) {
  std::string command = fmt::format("clgauge run {} -d {} --variant {}", result.which.benchmark,
                                    result.device, result.which.variant);
  for (const auto& [name, value] : result.which.params) {
    command += name == input_param ? " --input " + shell_word(run.input)
                                   : " --set " + shell_word(name + "=" + to_string(value));
  }
  if (result.tuned) command += " --tuning " + shell_word(run.tuning);
  if (result.which.variant == "mpi" && !run.mpi_launcher.empty()) {
    command += " --mpi-launcher " + shell_word(run.mpi_launcher);
  }
  command += fmt::format(" --seed {} --rounds 1", run.seed);
  return run.kernel_dir.empty() ? command : command + " --kernel-dir " + shell_word(run.kernel_dir);
}

fs::path write_evidence(const Result& result, const DeviceInfo& device, const RunInfo& run,
                        const fs::path& results_file) {
  fs::path folder = fs::path(results_file.string() + ".failures") / result.which.file_name(result.device);
  fs::create_directories(folder);
  os::replace_file(folder / "report.txt", {report_of(result, device, run)});
  os::replace_file(folder / "rerun.sh", {script_of(result, run)});
  fs::permissions(folder / "rerun.sh", fs::perms::owner_exec, fs::perm_options::add);
  for (const auto& kernel : result.kernels) {
    const KernelSource source =
        KernelFiles{run.kernel_dir}.source(device.backend, kernel.file, kernel.name, {});
    os::replace_file(folder / fs::path(kernel.file).filename(), {source.text});
  }
  return folder;
}

}  // namespace clgauge
