#pragma once

#include "runner/supervisor.hpp"
#include "runner/tuning/parameter_search.hpp"
#include "runner/tuning/tuning.hpp"

namespace clgauge {

struct TunedCase {
  Result untuned;  ///< As `run` measures it.
  size_t trials = 0;
  std::optional<Tuning::Winner> winner;
};

/// Searches for the kernel parameters of one case, for as long as `budget`.
TunedCase tune_case(const Catalogue& catalogue, Supervisor& supervisor, const RunInfo& run,
                    const Result& blank, Seconds budget);

bool has_parameters_to_tune(const Catalogue& catalogue, const Case& bench_case, const DeviceInfo& device);

}  // namespace clgauge
