#pragma once

#include "core/job.hpp"

namespace clgauge {

/// Runs a job within a time, and gives nothing if the device is lost. `alone` asks for a fresh process.
using Attempt = std::function<std::optional<Outcome>(const Job&, Seconds timeout, bool alone)>;

/// Replaces the failure of a generated kernel by that of the smallest one that fails alike, as far as
/// `time_limit` lets it be found. The result is left as it is if none does so in a fresh process.
void reduce_failure(Result& result, Job job, const Benchmark& benchmark, Seconds time_limit,
                    const Attempt& attempt);

}  // namespace clgauge
