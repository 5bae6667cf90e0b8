#pragma once

#include <functional>
#include <map>
#include <vector>

#include "runner/workers/discovery.hpp"

namespace clgauge {

/// Builds the jobs' kernels in several workers at once, so that the driver's cache or the store has them
/// when they are measured. Every worker has ended when it returns. Returns the seconds that each case's build
/// took.
///
/// It reports no failure: a case that could not be built is left to be built, and judged, when it runs.
std::map<Case, double> build_ahead(const Target& target, const std::vector<Job>& jobs, size_t workers,
                                   const std::filesystem::path& store_folder, Seconds timeout,
                                   const std::function<void()>& tick);

}  // namespace clgauge
