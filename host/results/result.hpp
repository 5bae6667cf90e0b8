#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "results/benchmark_info.hpp"
#include "results/case.hpp"
#include "results/device_info.hpp"

namespace clgauge {

enum class Status { ok, unsupported, wrong, build_failed, error, crashed, timed_out, not_run };
constexpr std::array<std::string_view, 8> status_names{"ok",    "unsupported", "wrong",     "build_failed",
                                                       "error", "crashed",     "timed_out", "not_run"};

std::string_view to_string(Status status);
bool is_failure(Status status);

using KernelParameters = std::map<std::string, int64_t>;
/// `GROUP=64 ROWS=8`.
std::string parameters_text(const KernelParameters& parameters);

/// The last quarter of the time for which `--sustain` held a case under load.
struct Sustained {
  double value = 0;
  std::optional<double> work_per_joule;
};

/// One case, measured in one process.
struct Round {
  double value = 0;
  std::vector<double> seconds;  ///< One launch, in each sample; the last one is the launch that was checked.
  double work = 0;              ///< The bytes or operations counted for one launch.
  double bytes = 0;             ///< Of the inputs and outputs.
  uint64_t batch = 1;           ///< Launches in a sample.
  uint64_t iterations = 0;      ///< A peak kernel's loop count; 0 for other kernels.
  std::string timer;            ///< `event` or `host`.
  /// Seconds for `context`, `compile`, `plan`, `first_launch` and `reference`.
  std::map<std::string, double> cold_start;
  std::map<std::string, double> parts;  ///< Seconds for the steps of a launch that has several.
  std::map<std::string, double> telemetry;
  std::vector<std::string> throttled_by;
  std::optional<Sustained> sustained;
  std::optional<double> clock_mhz;  ///< That the device really held.
  std::optional<double> limit;      ///< What the hardware allows, unless that depends on an unknown clock.
};

struct Check {
  double worst_error = 0;
  double tolerance = 0;
  bool is_oracle = false;  ///< The code that was timed is the code that others are checked against.
};

/// Counts of a case's launches. Each is a part of the one before it.
struct Launches {
  uint64_t timed = 0;
  uint64_t checked = 0;
  uint64_t wrong = 0;
};

struct KernelRecord {
  std::string file;
  std::string name;
  std::string build_options;
  std::string source_hash;
};

/// A set of kernel parameters that the first round tried.
struct Alternative {
  KernelParameters kernel_parameters;
  double value = 0;
};

/// What a driver made of a kernel, as far as it tells.
struct KernelCode {
  std::string name;
  std::string binary_hash;  ///< Empty if there is no binary, or if two builds give different ones.
  /// The binary is PTX, SPIR-V or the like, which the driver has yet to turn into machine code.
  bool is_intermediate = false;
  std::optional<uint64_t> binary_bytes;
  std::optional<uint64_t> registers;
  std::optional<uint64_t> private_bytes;
  std::optional<uint64_t> local_bytes;
};

/// An element that differs. The values are text because JSON has no NaN, and no 64-bit integers.
struct Difference {
  std::string buffer;
  int64_t index = 0;  ///< Outside the buffer for a write to a guard zone.
  std::string expected;
  std::string actual;
};

/// What the memory test of `check` has covered and found.
struct MemoryCoverage {
  struct WrongWord {
    uint64_t offset = 0;  ///< In bytes, with the test's buffers laid end to end.
    uint64_t expected = 0;
    uint64_t actual = 0;
  };

  uint64_t free_bytes = 0;
  uint64_t wanted_bytes = 0;
  uint64_t tested_bytes = 0;
  std::string shortfall;  ///< Why less was tested than wanted.
  uint64_t passes = 0;
  uint64_t errors = 0;                 ///< Wrong reads of a 32-bit word, over all passes.
  uint64_t wrong_bits = 0;             ///< A mask of the bits that were wrong in any of them.
  std::vector<WrongWord> wrong_words;  ///< The first few, each at another offset.
};

/// What became of a case: of one round as a worker reports it, or of all its rounds in a results file.
struct Outcome {
  Status status = Status::not_run;
  std::string message;
  /// It is `not_run` because no check could tell whether it is right. Running it again would not help.
  bool unchecked = false;
  /// It is `unsupported` because one launch would take too long, and a smaller case takes its place.
  bool too_slow = false;
  std::vector<Round> rounds;
  std::optional<Check> check;
  std::optional<Launches> launches;
  std::optional<MemoryCoverage> memory;  ///< Only of the memory test.
  bool disturbed = false;                ///< Something else was seen to use the device.
  std::vector<std::string> disturbed_by;
  std::string instruction;  ///< Of the variant `intrinsic`: the vendor's instruction that it uses.
  bool unproven = false;    ///< clgauge's use of that instruction has never been run on hardware.
  /// The value that the hardware allows in theory: the median of the rounds' limits, or else that at the
  /// advertised clock.
  std::optional<double> limit;
  std::optional<Value> answer;
  std::map<std::string, double> accuracy;  ///< Of an estimate: `exact`, `error` and `standard_error`.
  KernelParameters kernel_parameters;
  std::vector<Alternative> alternatives;  ///< The defaults come first. Empty if there was no choice.
  std::vector<KernelRecord> kernels;
  std::vector<KernelCode> code;
  std::vector<std::string> notes;
  std::vector<std::string> omissions;  ///< As `RunInfo` has them.
  std::vector<Difference> differences;
  std::string log;  ///< For a failure or a refusal: what the compiler and the driver printed.

  /// Adds a note once.
  void note(const std::string& text);
  void mark_disturbed(const std::string& cause);
};

/// The note that `mark_disturbed` adds begins so.
constexpr std::string_view disturbance_note = "disturbed by ";

/// What limits a case's speed. `link` is that to the host, and `peer_link` one between two cards. All but the
/// first drift between runs far more than within one.
enum class BoundBy { device, host, link, peer_link };

/// How often a case that `--known` calls flaky was run, and how often it failed.
struct Attempts {
  uint64_t total = 0;
  uint64_t failed = 0;
};

/// What the failure of a generated kernel was reduced to.
struct Reduction {
  std::string construct;  ///< Failures that have the same are reported as one.
  std::string source;
};

/// A stretch of time for which `check` held a device under one load.
struct Period {
  double start_seconds = 0;  ///< Since the check began.
  double end_seconds = 0;
  double value = 0;
  std::map<std::string, double> telemetry;
  std::vector<std::string> throttled_by;
};

struct Result : Outcome {
  std::string device;
  Case bench_case;
  int revision = 1;
  std::string unit;
  bool higher_is_better = true;
  BoundBy bound_by = BoundBy::device;
  std::string rerun;
  bool tuned = false;         ///< Its kernel parameters come from `--tuning`.
  bool intermittent = false;  ///< It failed, and then passed alone in a fresh process.
  std::optional<Attempts> attempts;
  std::optional<Reduction> finding;
  std::string reduced_kernel;  ///< The finding's, as a `Job` takes it. It is not saved.
  size_t cases = 1;            ///< That it stands for in a report: see generated_cases.hpp. It is not saved.
  std::vector<Period> series;  ///< Only in the file of a `check`.

  /// Whether the case had no data, as with an empty `--input`. It has an answer, and a rate of 0.
  bool is_empty() const { return bench_case.has("bytes", 0); }
  /// Whether it may get further rounds.
  bool is_open() const { return status == Status::ok || (status == Status::not_run && !unchecked); }
  /// Whether the run was stopped before it came to the case. Reports only count these.
  bool is_unreached() const { return status == Status::not_run && message.empty(); }
  std::vector<double> round_values() const;
  /// The median of the rounds, if the status is `ok`.
  std::optional<double> value() const;
  /// The value, or its inverse where lower is better; 0 if there is none.
  double speed() const;
  std::optional<std::array<double, 2>> interval() const;
  std::optional<double> share_of_limit() const;
  /// Whether a round is faster than the hardware can be.
  bool exceeds_limit() const;
  /// What the first round measured with these kernel parameters, if it tried them.
  std::optional<double> value_with(const KernelParameters& parameters) const;
  /// The reasons for which the device was throttled, if that lowered the value.
  std::vector<std::string> throttled() const;
  /// Takes in a further round. The first one that is not `ok` decides the status.
  void add(Outcome outcome);
};

/// The options that chose a run's cases from its suite or its baseline.
struct Selection {
  std::vector<std::string> patterns;
  std::vector<std::string> variants;
  std::vector<std::string> settings;
  std::vector<std::string> excluded;  ///< By `--exclude`, and by the `skip` rules of `--known`.
  uint64_t shard = 1;                 ///< From 1 to `shards`.
  uint64_t shards = 1;
};

/// What a run's cases are for, which decides how it is scored and reported.
enum class SuiteKind { standard, quick, brief, smoke, study, check };
constexpr std::array<std::string_view, 6> suite_kind_names{"standard", "quick", "brief",
                                                           "smoke",    "study", "check"};

/// The circumstances of a run, and the settings that repeat it.
struct RunInfo {
  std::string host;
  std::string label;                        ///< The user's name for the run.
  std::map<std::string, std::string> tags;  ///< The user's facts about it, such as a commit.
  std::string suite;
  SuiteKind kind = SuiteKind::standard;
  uint64_t seed = 1;
  std::string started;  ///< ISO 8601, in UTC.
  double duration_seconds = 0;
  std::string tool_version;
  std::string os;
  std::string cpu;
  std::map<std::string, std::string> environment;  ///< Only variables that steer drivers.
  std::vector<std::string> device_selectors;
  Selection selection;
  std::string trial;  ///< The same on the two sides of one `ab`, whose rounds took turns; else empty.
  std::map<std::string, uint64_t> rounds;  ///< Planned, by device.
  double sample_seconds = 0;
  double sustain_seconds = 0;
  std::string kernel_dir;
  std::vector<std::string> kernels;  ///< The paths of `--kernels`.
  std::string tuning;
  std::string input;         ///< The path of `--input`.
  std::string mpi_launcher;  ///< For the record: a command from a file is never run.
  std::vector<std::string> warnings;
  /// What was asked for and not done, though no result shows it. Any of these makes the run incomplete.
  std::vector<std::string> omissions;
  std::vector<std::string> missing_cards;  ///< What the census of `check` found.
};

/// A speed-up is shown only over this many rounds of `cpu:0`, of which one may be twice as fast as the next.
constexpr uint64_t rounds_for_speed_up = 3;

/// Whether a result is a failure that may be clgauge's own, of a variant that the user did not ask for by
/// name.
bool is_excused(const Result& result, const RunInfo& run);

/// A results file.
struct Results {
  bool complete = false;
  RunInfo run;
  std::vector<DeviceInfo> devices;
  std::vector<Result> results;
  BenchmarkTable benchmarks;  ///< Those that the results are of.
};

}  // namespace clgauge
