#pragma once

// A user's kernel, whether it came from a manifest or from one of piglit's tests.

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/benchmark.hpp"
#include "core/check.hpp"
#include "device/device.hpp"
#include "device/nd_range.hpp"

namespace clgauge::user {

constexpr size_t most_arguments = 256;
constexpr size_t most_value_bytes = 4096;
/// In one dimension, and the most work-items in all.
constexpr size_t most_work_items = size_t{1} << 48;

/// An array that is read only when it is needed.
struct Data {
  Scalar type;
  std::vector<size_t> shape;
  std::function<void(size_t offset, std::span<std::byte> to)> read;

  static Data of(Scalar type, std::vector<std::byte> bytes);
  size_t bytes() const;
  std::string hash() const;
  std::vector<std::byte> all() const;
};

struct Expectation {
  Data data;
  Tolerance tolerance;
  bool is_opaque = false;  ///< Recorded bytes of unknown meaning.

  /// The data then has only its type and shape.
  bool is_from_reference() const { return !data.read; }
};

/// An array of seeded numbers, uniform in a range that holds both its ends.
struct Generated {
  Scalar type;
  double low;
  double high;
};

struct Parameter {
  enum class Kind { value, local, sampler, memory, same_memory };

  Kind kind = Kind::value;
  std::string name;
  std::vector<std::byte> value;
  size_t local_bytes = 0;
  SamplerState sampler;
  size_t same_as = 0;  ///< The index of an earlier parameter.

  // A buffer or an image.
  std::optional<Data> in;
  std::optional<Generated> random;  ///< In place of `in`.
  std::optional<Expectation> expect;
  bool is_scratch = false;  ///< The kernel may write to it, and it is not checked.
  size_t bytes = 0;
  std::optional<ImageShape> image;

  bool has_contents() const { return in || random; }
};

/// One launch, with its arguments.
struct Test {
  std::string name;
  std::string kernel;
  NdRange range;
  std::vector<Parameter> parameters;
  std::string obstacle;  ///< If not empty, why clgauge cannot judge it.
};

/// What a device must offer.
struct Needs {
  std::vector<std::string> extensions;
  size_t least_c_version = 0;
  /// If it is set, the kernel is built as the device's version of OpenCL C, up to this one.
  std::optional<size_t> most_c_version;
  bool images = false;
  std::string device_regex;
  std::string platform_regex;
};

struct Problem;

struct UserKernel {
  std::string name;
  std::string summary;
  std::string note;                          ///< For each of its results.
  std::vector<std::filesystem::path> files;  ///< The one that describes it, then those that it names.
  std::string source_name;
  std::string source;  ///< With its includes put in.
  std::string build_options;
  Needs needs;
  Unit unit = units::microseconds;
  double work = 1;  ///< In that unit.
  double bytes = 0;
  double flops = 0;
  bool is_cuda = false;
  bool wants_warm_caches = false;
  bool is_recording = false;
  bool from_piglit = false;  ///< It then has the axis `test`; a manifest has one test.
  std::vector<Test> tests;
  /// If it is set, only the name, the summary, the files and the unit above count.
  std::shared_ptr<const Problem> problem;

  /// A digest of the problem: the launches, their inputs and the work. It leaves out the source and what is
  /// expected, so that results stay comparable when those are edited.
  int revision() const;
};

struct Candidate {
  std::string name;
  bool is_cuda = false;
  bool is_reference = false;
  std::map<std::string, std::vector<int64_t>> parameters;
  std::string text;  ///< Its source and its options.
};

/// A manifest with axes, generated inputs, a reference kernel or candidates.
struct Problem {
  using Values = std::map<std::string, int64_t>;

  std::map<std::string, std::vector<int64_t>> axes;
  std::vector<Candidate> candidates;
  std::string definition;  ///< What the revision is a digest of.
  /// The launch of one candidate. Throws InputError if its sizes come to nothing of use.
  std::function<UserKernel(const Candidate&, const Values& axes, const Values& parameters)> launch_of;
};

/// Letters, digits, `_` and those of `extra`, with one `_` for each run of anything else.
std::string plain_name(std::string_view text, std::string_view extra);

/// What the compiler gets for a test, with these macros.
KernelSource source_of(const UserKernel& kernel, const Test& test, const Params& macros,
                       const DeviceInfo& device);

/// The arguments of a launch. `memory_of` is asked for each buffer or image, by its parameter's index.
std::vector<Argument> arguments_of(const Test& test, const std::function<const Memory*(size_t)>& memory_of);

/// What a host file is to a built-in benchmark: it declares, measures and checks one test of a user's kernel.
void run_test(Run& run, const UserKernel& kernel);

/// The same for the candidate that is the case's variant.
void run_candidate(Run& run, const Problem& problem);

/// Writes what the reference kernel makes of each of the round's input sets.
void make_reference(const Problem& problem, const Job& job, Workbench& workbench);

// What a user's kernel needs of a device. The first two throw Unsupported, with what the device lacks.
void require_features(const DeviceInfo& device, const Needs& needs, const Test& test);

/// For a kernel that has failed to build. Devices take later versions of OpenCL C than they report, so only
/// the compiler can tell whether the version that the options name is the cause.
void require_c_version(Device& device, const std::string& build_options);

/// The options with the device's version of OpenCL C, if the kernel asks for that and they name none.
std::string with_c_version(const std::string& options, const DeviceInfo& device, const Needs& needs);

}  // namespace clgauge::user
