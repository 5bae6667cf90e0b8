#pragma once

#include <functional>

#include "runner/tuning/tuning.hpp"

namespace clgauge {

/// What a candidate gave. One that was not right has a speed of 0.
struct Trial {
  double speed = 0;
  KernelParameters all;  ///< With those that follow from the changed ones.
};

/// Doubles and halves one parameter at a time, and then two at a time, for as long as that gains and
/// `has_time` allows. It begins with `best_changes`, which gave `best`, and returns those of the fastest
/// trial.
KernelParameters search_parameters(KernelParameters best_changes, Trial best,
                                   const std::function<Trial(const KernelParameters& changes)>& attempt,
                                   const std::function<bool()>& has_time);

using ParameterLists = std::map<std::string, std::vector<int64_t>>;

/// Tries the combinations of the lists' values for as long as `has_time` allows, always one next that differs
/// from the fastest so far in the fewest parameters. Returns none if the first values, which gave `speed`,
/// are the fastest.
KernelParameters search_lists(const ParameterLists& lists, double speed,
                              const std::function<Trial(const KernelParameters&)>& attempt,
                              const std::function<bool()>& has_time);

}  // namespace clgauge
