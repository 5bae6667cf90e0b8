#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/array.hpp"
#include "core/catalogue.hpp"

namespace clgauge {

/// One round of one case, as a worker is asked for it.
struct Job {
  Case bench_case;
  uint64_t seed = 1;
  uint64_t round = 0;         ///< How many the case has had.
  uint64_t rounds = 1;        ///< How many are planned; they share the launches that must be checked.
  Launches earlier_launches;  ///< In the rounds that the case has had.
  /// From the latest of them: a peak kernel's loop count, and the time of a launch.
  uint64_t earlier_iterations = 0;
  double earlier_launch_seconds = 0;
  double longest_launch_seconds = 0;  ///< If not 0, a launch that would take longer is not made.
  double sample_seconds = 0;          ///< The time for warming up and sampling.
  double sustain_seconds = 0;         ///< The time under load after that.
  bool soaks = false;                 ///< For `check`: see `Soak`.
  /// What the memory test is to allocate in its first round, and after how long it makes do with what it has.
  uint64_t memory_bytes = 0;
  double allocation_seconds = 0;
  bool memory_may_page = false;  ///< Nobody knows how much of it is free.
  /// For a copy of `memory_bytes` between cards: the devices to open, and the two of those that take part.
  std::vector<uint64_t> peers;
  uint64_t from_peer = 0;
  uint64_t to_peer = 0;
  /// Kernel parameters to use in place of the defaults. Those among the case's params come first.
  KernelParameters kernel_parameters;
  /// The supervisor is to try the benchmark's alternatives first, unless a kernel parameter is given.
  bool chooses = false;
  std::string kernel_dir;
  std::string kernel_file;  ///< Of a user's kernel: its manifest or piglit test.
  int revision = 1;         ///< That file's, when the run was planned.
  /// Where its reference kernel's outputs are, for this problem and round; or are to go, if it
  /// `makes_reference`.
  std::string reference_dir;
  bool makes_reference = false;
  std::string input;
  std::string reduced_kernel;  ///< To run in place of a generated one: see `Benchmark::reduce`.
  bool records_code = false;   ///< PoCL compiles a kernel once more when it is asked for the binary.
  std::string dump_dir;        ///< The case's own folder; empty for no dump.
};

/// Runs a job. Every failure that leaves the process alive becomes the outcome's status.
Outcome execute(const Catalogue& catalogue, const Job& job, Workbench& workbench,
                const Observer& observer = {});

/// What a case would allocate and compile.
struct Outline {
  std::vector<ArraySpec> arrays;
  std::vector<KernelSource> kernels;
  KernelParameters kernel_parameters;
  std::vector<KernelParameters> alternatives;  ///< Each has only the parameters that it changes.
  bool unproven = false;
};

/// It needs no driver, and allocates nothing. Throws Unsupported if the case does not fit the device.
Outline describe(const Catalogue& catalogue, const Job& job, const DeviceInfo& device);

}  // namespace clgauge
