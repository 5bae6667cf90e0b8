#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/commands.hpp"
#include "core/result.hpp"
#include "run/discovery.hpp"

namespace clgauge {

/// A run that is ready to start: its results, as far as they go, and the devices that will add to them.
struct RunSetup {
  Results results;
  std::vector<Target> targets;
};

// Each of these checks the options, finds the devices and plans their cases. They throw InputError, and
// write nothing.

RunSetup set_up_run(const RunOptions& options, const os::Environment& environment);
/// A run with the devices, cases, seed and kernel parameters of `model`, as far as the options leave them.
RunSetup set_up_repeat(const RunOptions& options, const os::Environment& environment, const Results& model);
/// The rest of the run in `unfinished`. Options that would have started another run are refused.
RunSetup set_up_resume(const RunOptions& options, const os::Environment& environment, Results unfinished);

/// Whether `-d` asks for this device in particular.
bool is_named(const DeviceInfo& device, const RunOptions& options);

/// The file that `-o` names, or a new one in the current folder. Throws InputError if it cannot be written.
std::filesystem::path choose_output(const std::optional<std::string>& named);

}  // namespace clgauge
