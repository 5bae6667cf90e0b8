#pragma once

// Oclgrind simulates a device, and prints each race, divergent barrier and invalid access that it meets.

#include "device/kernel_source.hpp"
#include "os/process.hpp"
#include "results/result.hpp"

namespace clgauge::oclgrind {

/// Turns on the search for races, in a worker's environment.
void configure(os::Environment& environment);

bool has_report(const std::string& printed);

/// Makes an outcome `wrong` for the first report, and names the lines of the sources that it points to.
/// If that is of a fault in Oclgrind itself, the outcome is `unsupported`.
void condemn(Outcome& outcome, const std::string& printed, const std::vector<KernelSource>& sources);

}  // namespace clgauge::oclgrind
