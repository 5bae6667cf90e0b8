#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/errors.hpp"
#include "core/axis.hpp"
#include "results/backends.hpp"
#include "results/result.hpp"

namespace clgauge {

class Run;
class Workbench;
struct Job;

/// How counted work and seconds make a result's value.
struct Unit {
  std::string_view name;
  double scale;
  bool higher_is_better;

  double value(double work, double seconds) const {
    return (higher_is_better ? work / seconds : seconds / work) / scale;
  }
};

namespace units {
constexpr Unit gigabytes{"GB/s", 1e9, true};
constexpr Unit gigaflops{"GFLOP/s", 1e9, true};
constexpr Unit gigaops{"GOP/s", 1e9, true};
constexpr Unit gigapixels{"Gpixel/s", 1e9, true};
constexpr Unit gigahashes{"Ghash/s", 1e9, true};
constexpr Unit gigasamples{"Gsample/s", 1e9, true};
constexpr Unit tokens{"token/s", 1, true};
constexpr Unit nanoseconds{"ns", 1e-9, false};
constexpr Unit microseconds{"us", 1e-6, false};
constexpr Unit milliseconds{"ms", 1e-3, false};
}  // namespace units

/// One way of doing a benchmark's cases.
struct Variant {
  std::string name;
  std::vector<std::string> backends = kernel_backend_names();
  /// A backend supplies the launch (see core/library.hpp), in place of the host file's.
  bool from_library = false;
  /// They say how the problem is solved. The benchmark's own axes say what it is.
  std::vector<Axis> axes;
  /// What it needs of a device. Registering takes it from the backends that can never offer that.
  std::vector<Feature> needs;

  // Only a user's kernel has these.
  VariantRole role = VariantRole::plain;
  std::function<bool(const std::string&)> has_macro;       ///< Whether its source has that name.
  std::map<std::string, std::vector<int64_t>> parameters;  ///< The values that `tune` searches.

  static Variant library(std::string name, std::string backend, std::vector<Axis> axes = {}) {
    return {std::move(name), {std::move(backend)}, true, std::move(axes)};
  }
  /// The variant `mpi` of `cpu:0`, which runs on `ranks` processes.
  static Variant mpi();
  bool runs_on(std::string_view backend) const;
};

/// The axis `threads`, which usually takes all the cores but `spare`.
Axis threads_axis(size_t spare = 0);

/// The param that holds the hash of a case's `--input`.
constexpr const char* input_param = "input";
/// Reads the file of `--input`, and returns `input_param` and the values that the file gives to axes. Throws
/// InputError if it is of no use.
using InputReader = Params (*)(const std::filesystem::path&);

/// An InputReader throws it for a file that is plainly meant for another benchmark. If the run has one that
/// takes the file, the reader's own keeps its generated data.
struct ForeignInput : InputError {
  using InputError::InputError;
};

/// Sweeps, each written as `axis=V1,V2 axis=V`. An axis that a sweep leaves out has its default.
using Preset = std::vector<std::string>;
constexpr std::array<std::string_view, 4> preset_names{"smoke", "quick", "standard", "full"};

/// Hears what a job is about to do ("building", "running", "checking"), and what is known so far.
using Observer = std::function<void(const std::string& stage, const Outcome& so_far)>;

/// Runs a case with another `Job::reduced_kernel`, and gives the outcome if it fails in the same way. It
/// throws when the time is up.
using FailsAlike = std::function<std::optional<Outcome>(const std::string& kernel, const Reduction&)>;

struct Benchmark {
  std::string id;
  std::string summary;
  /// Raised when a release changes the problem or the work, so that old results are not compared with new.
  int revision = 1;
  Unit unit;
  BoundBy bound_by = BoundBy::device;  ///< With `timing=total` it is the host in any case.
  /// For a benchmark whose cases count different kinds of work. It returns `unit` for the default case.
  Unit (*unit_by_case)(const Case&) = nullptr;
  std::vector<Axis> axes;
  InputReader input = nullptr;  ///< Null unless the benchmark takes `--input`.
  /// Variants besides `portable` and `reference`, which registering adds. To give `portable` axes, list it
  /// first.
  std::vector<Variant> variants;
  /// False where only a vendor's instructions can do the work.
  bool has_portable = true;
  /// False where the benchmark means nothing on `cpu:0`.
  bool has_reference = true;
  /// Keeps `portable` to OpenCL, for a reason that `Variant::needs` cannot give.
  bool opencl_only = false;
  /// The share of the hardware's limit that the `standard` cases reach with good kernel parameters.
  double usual_share = 0.8;
  /// Leaves out the combinations of variant and params that have no meaning.
  bool (*exists)(const Case&) = nullptr;
  /// A case of `quick` or `standard` in the form that suits a device. If it differs, the device gets both.
  Case (*native_case)(Case, const DeviceInfo&) = nullptr;
  /// An axis whose choices go from the largest problem to the smallest. A device that is too small or too
  /// slow for one gets the next, in place of a halved size.
  std::string shrinks_by;
  Preset smoke = {""};
  Preset quick = {""};
  Preset standard = {""};
  Preset full;  ///< In addition to `standard`.
  std::function<void(Run&)> body;
  /// In its place, for a test of `check` that is no sequence of equal launches. It adds its round to the
  /// outcome, and no suite has it.
  std::function<void(const Job&, Workbench&, const Observer&, Outcome&)> own_round;
  /// If its kernels are generated: tries ever smaller ones after a failure. It runs in `clgauge` itself.
  std::function<void(const Job&, const Outcome& failure, const FailsAlike&)> reduce;

  // Only a user's kernel has these.
  std::vector<std::filesystem::path> files;  ///< The one that describes it, then those that it names.
  /// Writes the outputs of its reference kernel to `Job::reference_dir`.
  std::function<void(const Job&, Workbench&)> make_reference;

  bool is_users() const { return !files.empty(); }
  /// The manifest or the piglit test of a user's kernel; empty for any other.
  std::string file() const { return is_users() ? files.front().string() : ""; }
  Unit unit_of(const Case& bench_case) const {
    return unit_by_case != nullptr ? unit_by_case(bench_case) : unit;
  }
  Preset preset(std::string_view name) const;
  const Variant* find_variant(std::string_view name) const;
  /// Whether a case has one of the variants, and an allowed value on each of its axes.
  bool accepts(const Case& bench_case) const;
};

/// A constant of this type, in a host file, adds a benchmark to `Catalogue::built_in()`.
struct Registration {
  explicit Registration(Benchmark benchmark);
};

}  // namespace clgauge
