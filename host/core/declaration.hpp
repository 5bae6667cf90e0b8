#pragma once

#include <map>
#include <optional>

#include "base/random.hpp"
#include "core/job.hpp"
#include "core/library.hpp"
#include "device/limits.hpp"

namespace clgauge {

/// One round of one case: what was asked for, and what its host file has said of it. `Run` makes it, and it
/// does not change once it is measured.
struct Declaration {
  struct Bound {
    Peak peak;
    double work_each;
  };

  const Benchmark& benchmark;
  const Job& job;
  const DeviceInfo& device;

  KernelParameters kernel_parameters;
  std::vector<KernelParameters> alternatives;
  std::vector<Bound> bounds;  ///< The lowest limit counts.
  std::optional<RemoteOutput> remote_output;
  bool runs_users_code = false;  ///< A kernel is one of `--kernels` or `--kernel-dir`.
  bool defeat_caches = false;
  bool varies_placement = false;
  size_t input_sets = 1;  ///< If there are more, the inputs change from launch to launch.
  bool on_host = false;
  bool times_build = false;
  bool outputs_vary = false;  ///< With the launch's number.
  double work = 0;

  Unit unit() const { return benchmark.unit_of(job.bench_case); }
  /// False for the reference and for libraries.
  bool uses_kernels() const {
    return job.bench_case.variant != "reference" &&
           !benchmark.find_variant(job.bench_case.variant)->from_library;
  }
  /// Random numbers of their own for each `name`: the same in every round, or others in each.
  Random randomness(const std::string& name) const;
  Random round_randomness(const std::string& name) const { return {randomness(name).bits(job.round)}; }
  /// Names the contents of an array that depends on the seed and the case's problem.
  std::string problem_key(const std::string& array) const;
};

}  // namespace clgauge
