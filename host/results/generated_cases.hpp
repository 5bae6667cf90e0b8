#pragma once

// Hundreds of generated cases, such as random kernels, as the few that a report shows.

#include "results/result.hpp"

namespace clgauge {

/// One result stands for a benchmark's generated cases that ended alike on a device. Those that passed become
/// the rounds of one result, and failures are alike if they were reduced to the same construct.
Results condensed(Results results);

/// `3,17,44,45,60,71 and 5 more`.
std::string first_few(std::vector<std::string> names, std::string_view separator);

}  // namespace clgauge
