#pragma once

#include <algorithm>
#include <functional>
#include <string>

#include "base/random.hpp"
#include "core/array.hpp"
#include "core/benchmark.hpp"
#include "core/check.hpp"
#include "core/job.hpp"
#include "core/mode.hpp"
#include "core/queue.hpp"
#include "device/limits.hpp"

namespace clgauge {

/// What one launch does, in the benchmark's unit: bytes, operations or pixels.
/// With `Iterations`, it is what one iteration does.
struct Work {
  template <class Number>
  explicit Work(Number amount) : amount(static_cast<double>(amount)) {}
  double amount;
};

/// One round of one case, as a benchmark's host file sees it. The file declares arrays and kernels, calls
/// `measure` once, and then `expect` for each output. Timing, poisoning and statistics happen in here.
class Run {
 public:
  Run(const Benchmark& benchmark, const Job& job, const DeviceInfo& device, Mode& mode)
      : declared_{benchmark, job, device}, workspace_{device}, mode_(&mode) {}
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run() { mode_->drain(); }

  const DeviceInfo& device() const { return declared_.device; }
  const Benchmark& benchmark() const { return declared_.benchmark; }
  const Job& job() const { return declared_.job; }
  const Case& bench_case() const { return declared_.job.bench_case; }
  /// False where the case is only described.
  bool is_live() const { return mode_->workbench() != nullptr; }
  const std::string& variant() const { return bench_case().variant; }
  /// True on `cpu:0`, where the reference is what is timed.
  bool times_reference() const { return variant() == "reference"; }
  /// False for the reference and for libraries, which need none of the kernels' tables and scratch.
  bool uses_kernels() const { return declared_.uses_kernels(); }

  template <class T>
  T axis(const std::string& name) const {
    const Value& value = bench_case().params.at(name);
    if constexpr (std::is_same_v<T, Value>) {
      return value;
    } else if constexpr (std::is_floating_point_v<T>) {
      return static_cast<T>(real_of(value));
    } else if constexpr (std::is_integral_v<T>) {
      return static_cast<T>(std::get<int64_t>(value));
    } else {
      return std::get<std::string>(value);
    }
  }

  bool is_fp64() const { return axis<std::string>("type") == "fp64"; }
  /// Whether the case takes its data from the file of `--input`.
  bool has_input_file() const { return bench_case().params.contains(input_param); }
  const std::string& input_file() const { return declared_.job.input; }

  /// Random numbers of their own for each `name`, from the run's seed.
  Random randomness(const std::string& name) const { return declared_.randomness(name); }
  /// The same, but others in each round. Inputs must not depend on them.
  Random round_randomness(const std::string& name) const { return declared_.round_randomness(name); }

  template <class T>
  Buffer<T> random(const std::string& name, const Shape& shape, Uniform range = {},
                   Place place = Place::device) {
    return Buffer<T>{
        declare_random({name, ArraySpec::Role::input, scalar_of<T>, shape, place, {}, {}}, range)};
  }
  /// An input that `make` fills. It may depend on the seed, on the case's problem and on the shape, and on
  /// nothing else.
  template <class T, std::invocable<T*> Make>
  Buffer<T> input(const std::string& name, const Shape& shape, const Make& make) {
    return input<T>(name, shape, Place::device, declared_.problem_key(name), make);
  }
  /// An input that several benchmarks share. `key` names all that it depends on, but for the seed.
  template <class T, std::invocable<T*> Make>
  Buffer<T> input(const std::string& name, const Shape& shape, Place place, const std::string& key,
                  const Make& make) {
    const auto fill = [make](std::span<std::byte> bytes) { make(reinterpret_cast<T*>(bytes.data())); };
    return Buffer<T>{declare({name, ArraySpec::Role::input, scalar_of<T>, shape, place,
                              key + " " + std::to_string(declared_.job.seed), fill})};
  }
  /// An input with memory of its own and the contents of another, which the host then holds only once.
  template <class T>
  Buffer<T> repeat(const std::string& name, const Buffer<T>& input) {
    ArraySpec spec = input.array().spec();
    spec.name = name;
    return Buffer<T>{workspace_.add(std::move(spec), mode_->workbench(), &input.array())};
  }
  /// A small input that is already made.
  template <class T>
  Buffer<T> table(const std::string& name, const std::vector<T>& values) {
    const std::string key(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    return input<T>(name, values.size(), Place::device, key,
                    [values](T* to) { std::ranges::copy(values, to); });
  }
  /// Counters and flags that are 0 before the first launch. Each launch finds them as the last one left them.
  Buffer<uint32_t> state(const std::string& name, size_t count);
  template <class T>
  Buffer<T> scratch(const std::string& name, const Shape& shape, Place place = Place::device) {
    return Buffer<T>{declare({name, ArraySpec::Role::scratch, scalar_of<T>, shape, place, {}, {}})};
  }
  template <class T>
  Buffer<T> output(const std::string& name, const Shape& shape, Place place = Place::device) {
    return Buffer<T>{declare({name, ArraySpec::Role::output, scalar_of<T>, shape, place, {}, {}})};
  }

  /// An array whose type is known only at run time.
  Array& declare(ArraySpec spec);

  /// Declares a kernel parameter, and returns `default_value` unless the run replaces it.
  /// Kernels that are declared afterwards get it as a macro.
  size_t parameter(const std::string& name, size_t default_value);
  using Rows = std::vector<std::vector<size_t>>;
  /// Lists values of kernel parameters that suit other architectures, with a row for each alternative. The
  /// first round tries them, and keeps one that is clearly faster than the defaults. One that the device
  /// cannot take is passed over.
  void alternatives(const std::vector<std::string>& names, const Rows& rows);
  /// The parameter GROUP: `wanted`, or else the largest power of two that the device takes.
  size_t group_size(size_t wanted = 256);
  /// The parameter SIDE: that of the largest square work-group up to 16 x 16, as a power of two.
  size_t square_group_side();
  const Kernel& kernel(const std::string& file, const std::string& name, const Defines& defines = {});
  /// A kernel that is compiled as it is given, with no prelude and no macros.
  const Kernel& kernel(KernelSource source);

  /// Makes the case `unsupported`, for this reason, unless `condition` holds.
  static void require(bool condition, const std::string& reason);
  /// The same, unless the device has this much local memory for the kernels.
  void require_local(size_t bytes) const;
  /// Adds a remark to the result.
  void note(const std::string& text) { remarks_.note(text); }
  /// Names the vendor's instruction that the variant `intrinsic` uses. `proven` is false until the kernel has
  /// been seen to be right on hardware that has it.
  void uses_instruction(const std::string& name, bool proven);

  /// Records the case's scalar outcome.
  void answer(double value) { remarks_.answer = number_value(value); }

  /// Records an answer that estimates a known value.
  void estimate(double value, double exact, double standard_error);
  /// For a launch that times its own steps.
  void record_part(const std::string& name, Seconds time) { workspace_.parts[name].push_back(time.count()); }

  /// Names what bounds the case in theory. `work_each` is the work counted for one of its instructions or
  /// bytes.
  void bounded_by(Peak peak, double work_each = 1) { draft().bounds.push_back({peak, work_each}); }

  /// For a launch that waits or works on the host, which a device's events would not see.
  void time_on_host() { draft().on_host = true; }
  /// Times the kernels' build and first launch, in place of the launches. No driver's cache will have them.
  void time_build() { draft().times_build = true; }
  /// A loop count, up to `limit`, that is set by timing unless the case has the parameter ITERATIONS.
  const Iterations& iterations(uint32_t limit);
  /// Gives successive launches different copies of the arrays, if one set of them would fit in a cache.
  void defeat_caches() { draft().defeat_caches = true; }
  /// Gives successive samples different copies of small arrays. A speed in a GPU's cache depends, by a few
  /// percent, on where the driver has put them, and so on what ran before.
  void vary_placement() { draft().varies_placement = true; }
  /// Arrays with `ArraySpec::make_set` get another of these sets for each launch. The last is kept for the
  /// round's last launch.
  void vary_inputs(size_t sets) { draft().input_sets = sets; }
  /// For launches that write elsewhere than to the outputs' arrays, as to images. They are timed one by one.
  void writes_remotely(RemoteOutput output) { draft().remote_output = std::move(output); }
  /// For small outputs that must differ from launch to launch. It holds the number of the launch that is
  /// being given, or whose expected output is being made.
  const uint64_t& launch_number() {
    draft().outputs_vary = true;
    return workspace_.launch_number;
  }

  /// A library variant and `cpu:0` have launches of their own, and ignore `launch`.
  void measure(Work work, const Launch& launch = {});
  /// For work of `pieces` equal parts that may be too long for one launch on a slow device.
  void measure(Work work, size_t pieces, const SlicedLaunch& launch);

  /// Returns the worst error. Of several outputs, the first is what `cpu:0` times, and the last is the one
  /// whose error the result records.
  template <class T>
  double expect(const Buffer<T>& output, Tolerance tolerance, const Reference<T>& reference) {
    const auto untyped = [](const std::function<void(T*)>& make) -> std::function<void(std::byte*)> {
      if (!make) return {};
      return [&make](std::byte* to) { make(reinterpret_cast<T*>(to)); };
    };
    return expect(output.array(), tolerance,
                  {untyped(reference.oracle), untyped(reference.tuned), reference.period, reference.shared,
                   reference.partial});
  }
  template <class T, std::invocable<T*> Oracle>
  double expect(const Buffer<T>& output, Tolerance tolerance, const Oracle& oracle) {
    return expect(output, tolerance, Reference<T>{.oracle = oracle});
  }

  /// The same for an array of `declare`.
  double expect(Array& output, Tolerance tolerance, const Reference<std::byte>& reference) {
    return mode_->expect(output, tolerance, reference);
  }

  /// A small output, after `expect`. Empty where the case is only described.
  template <class T>
  std::vector<T> read(const Buffer<T>& output) const {
    std::vector<T> values(is_live() ? output.size() : 0);
    if (is_live())
      mode_->workbench()->read_into(output.array().region(), std::as_writable_bytes(std::span{values}));
    return values;
  }

  /// For a library variant: one of the host file's arrays, and the device that it is on.
  Array& array(const std::string& name);
  Device& backend() const { return mode_->workbench()->device(); }
  ClockWatch* clock() const { return mode_->workbench()->clock(); }
  /// For a library variant: keeps what is slow to find out for the run's later rounds.
  Store& store() const { return mode_->workbench()->store(); }

  // For the harness, once the host file has returned or thrown.
  const Declaration& declared() const { return declared_; }
  Outcome outcome() const;
  Outline outline() const;

 private:
  /// Throws after `measure`.
  Declaration& draft();
  Array& declare_random(ArraySpec spec, Uniform range);

  Declaration declared_;
  bool is_measured_ = false;
  Workspace workspace_;
  Outcome remarks_;  ///< What the host file adds to the outcome.
  Mode* mode_;
};

}  // namespace clgauge
