#pragma once

#include <filesystem>
#include <string>

#include "core/result.hpp"

namespace clgauge {

/// The command that runs one case again, as a shell takes it.
std::string rerun_command(const Result& result, const RunInfo& run);

/// Writes what a driver's bug tracker needs to know of a failure into a folder beside the results file: a
/// report, the kernels as they were compiled, and a script that repeats the case. Returns the folder.
std::filesystem::path write_evidence(const Result& result, const DeviceInfo& device, const RunInfo& run,
                                     const std::filesystem::path& results_file);

}  // namespace clgauge
