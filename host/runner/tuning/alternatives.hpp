#pragma once

// The best of a few tilings: the choice that a case's first round makes among its benchmark's alternatives.

#include "core/job.hpp"

namespace clgauge {

/// Those that the device can take and that differ from the defaults. None if the job does not choose.
std::vector<KernelParameters> alternatives_of(const Catalogue& catalogue, const Job& job,
                                              const DeviceInfo& device);

/// The alternative that a result has run with; empty for the defaults.
KernelParameters choice_of(const Catalogue& catalogue, const Result& result, const DeviceInfo& device);

/// Nothing if the device is lost.
using RunRound = std::function<std::optional<Outcome>(const Job&)>;

/// Runs the defaults and each alternative, and returns the round of the one that is kept, or else the first
/// failure. `job` then has its parameters.
std::optional<Outcome> run_best_alternative(Job& job, const std::vector<KernelParameters>& alternatives,
                                            bool higher_is_better, const RunRound& run);

}  // namespace clgauge
