#include "runner/evidence.hpp"

#include <fmt/format.h>

#include <set>

#include "base/text.hpp"
#include "core/queue.hpp"
#include "core/reproducer/reproducer.hpp"
#include "os/files.hpp"
#include "runner/workers/drivers.hpp"

namespace clgauge {
namespace fs = std::filesystem;

namespace {

constexpr size_t most_data_bytes = 16 << 20;

/// Returns what the report says of it.
std::string add_reproducer(const Catalogue& catalogue, const Job& job, const DeviceInfo& device,
                           const fs::path& folder) {
  const std::string in_dump = "dump/" + folder.filename().string();
  try {
    if (!job.dump_dir.empty()) {
      fs::create_directories(job.dump_dir);
      write_reproducer(catalogue, job, device, job.dump_dir, SIZE_MAX, ".");
    }
    const size_t bytes = write_reproducer(catalogue, job, device, folder, most_data_bytes, in_dump);
    const char* commands = "cc repro.c -lOpenCL && ./a.out";
    if (bytes <= most_data_bytes) return commands;
    return fmt::format("./rerun.sh; {}    # rerun.sh writes its {} MiB of data", commands,
                       divide_up(bytes, 1 << 20));
  } catch (const std::exception& obstacle) {
    return std::string("none: ") + obstacle.what();
  }
}

std::string report_of(const Result& result, const DeviceInfo& device, const Results& results,
                      const std::string& reproducer) {
  const RunInfo& run = results.run;
  std::string text;
  const auto line = [&](std::string_view name, const std::string& value) {
    text += fmt::format("{:<14}{}\n", name, printable(value));
  };
  line("case", results.benchmarks.label(result.bench_case));
  line("status", std::string(to_string(result.status)));
  line("message", result.message);
  if (result.finding) line("reduced to", result.finding->construct);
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
  if (!reproducer.empty()) line("reproducer", reproducer);
  if (result.log.empty()) return text;
  text += "\nWhat the compiler and the driver printed:\n";
  for (const auto& printed : split(result.log, '\n')) text += printable(printed) + "\n";
  return text;
}

std::string script_of(const Result& result, const RunInfo& run) {
  const bool dumps = run.kind != SuiteKind::check;
  std::string text =
      dumps ? "#!/bin/sh\n# Repeats the case, and dumps its inputs and outputs into the current folder.\n"
            : "#!/bin/sh\n# Checks the card again.\n";
  text += "PATH=\"$PATH\":" + shell_word(os::executable_path().parent_path().string()) + "\n";
  for (const auto& [name, value] : with_absolute_paths(driver_variables(run.environment))) {
    text += fmt::format("export {}={}\n", name, shell_word(value));
  }
  return text + result.rerun + (dumps ? " --dump dump\n" : "\n");
}

}  // namespace

std::string source_text(const Catalogue& catalogue, const KernelRecord& kernel, const Job& job,
                        const DeviceInfo& device) {
  const Benchmark& benchmark = catalogue.of(job.bench_case);
  if (benchmark.is_users() || benchmark.reduce) return describe(catalogue, job, device).kernels.at(0).text;
  return KernelFiles{job.kernel_dir}.source(device.backend, kernel.file, kernel.name, {}).text;
}

fs::path evidence_folder(const fs::path& results_file) { return results_file.string() + ".failures"; }

void remove_stale_evidence(const Results& results, const fs::path& results_file) {
  const fs::path folder = evidence_folder(results_file);
  if (!fs::is_directory(folder)) return;
  std::set<fs::path> stale;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (fs::exists(entry.path() / "report.txt")) stale.insert(entry.path());
  }
  for (const Result& result : results.results) {
    if (is_failure(result.status)) stale.erase(folder / result.bench_case.file_name(result.device));
  }
  for (const auto& path : stale) fs::remove_all(path);
  if (!fs::is_symlink(folder) && fs::is_empty(folder)) fs::remove(folder);
}

void write_evidence(const Catalogue& catalogue, const Results& results, const Result& result, const Job& job,
                    const fs::path& results_file) {
  const DeviceInfo& device = *std::ranges::find(results.devices, result.device, &DeviceInfo::id);
  const fs::path folder = evidence_folder(results_file) / result.bench_case.file_name(result.device);
  fs::create_directories(folder);
  os::replace_file(folder / "report.txt", {report_of(result, device, results, "")});
  os::replace_file(folder / "rerun.sh", {script_of(result, results.run)});
  fs::permissions(folder / "rerun.sh", fs::perms::owner_exec, fs::perm_options::add);
  for (const auto& kernel : result.kernels) {
    os::replace_file(folder / fs::path(kernel.file).filename(),
                     {source_text(catalogue, kernel, job, device)});
  }
  if (result.finding) {
    const KernelSource whole = describe(catalogue, {.bench_case = job.bench_case}, device).kernels.at(0);
    os::replace_file(folder / whole.file, {whole.text});
  }
  if (device.backend == "opencl" && !result.kernels.empty()) {
    os::replace_file(folder / "report.txt",
                     {report_of(result, device, results, add_reproducer(catalogue, job, device, folder))});
  }
}

}  // namespace clgauge
