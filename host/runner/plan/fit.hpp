#pragma once

// Which cases a device can run, as far as its facts tell.

#include <optional>
#include <string>
#include <vector>

#include "results/device_info.hpp"
#include "runner/plan/plan.hpp"

namespace clgauge {

/// Why the device cannot run a case; nothing if it can, or if only its driver could tell.
std::optional<std::string> obstacle_to(const Catalogue& catalogue, const Case& bench_case,
                                       const DeviceInfo& device);

/// The case with the largest of its problem's sizes halved, or with the next choice of `shrinks_by`. Nothing
/// if the user has set that axis, or given the data.
std::optional<Case> next_smaller(const Catalogue& catalogue, Case bench_case, const Settings& settings);

/// Adds a smaller case after each problem of `quick` or `standard` that is too large for the device, so that
/// its benchmark still has a value, and the device's `native_case`. What the user has set is left alone.
std::vector<Case> with_fitted_cases(const Catalogue& catalogue, const std::vector<Case>& cases,
                                    const DeviceInfo& device, const std::string& suite,
                                    const Settings& settings);

}  // namespace clgauge
