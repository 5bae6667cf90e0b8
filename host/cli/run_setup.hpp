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

/// Checks the options, finds the devices and plans their cases. Throws InputError, and writes nothing.
RunSetup set_up_run(const RunOptions& options, const os::Environment& environment);

/// The file that `-o` names, or a new one in the current folder. Throws InputError if it cannot be written.
std::filesystem::path choose_output(const std::optional<std::string>& named);

}  // namespace clgauge
