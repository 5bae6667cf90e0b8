#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <optional>
#include <string>

#include "core/array.hpp"
#include "core/benchmark.hpp"
#include "core/check.hpp"
#include "core/job.hpp"
#include "core/limits.hpp"
#include "core/queue.hpp"
#include "core/random.hpp"

namespace clgauge {

/// What one launch does, in the benchmark's unit: bytes, operations or pixels.
/// With `Iterations`, it is what one iteration does.
struct Work {
  template <class Number>
  explicit Work(Number amount) : amount(static_cast<double>(amount)) {}
  double amount;
};

/// A part of the work of a launch that is split: `count` pieces from `first` on.
struct Slice {
  uint32_t first;
  uint32_t count;
};

/// How the expected output is made.
template <class T>
struct Reference {
  /// Plain C. What it leaves unwritten, the device must leave unwritten too.
  std::function<void(T*)> oracle;
  /// Faster C for `cpu:0` to time, which the oracle then checks. Without it, `cpu:0` times the oracle.
  std::function<void(T*)> tuned;
  /// If not 0, the oracle writes only this many elements, which the output repeats.
  size_t period = 0;
  /// Slow to make, and the same for every variant and device: it is made once in a run.
  bool shared = false;
  /// The oracle is too slow to make every element. Those that it leaves out pass, so the benchmark must test
  /// them in another way.
  bool partial = false;
};

/// One round of one case, as a benchmark's host file sees it. The file declares arrays and kernels, calls
/// `measure` once, and then `expect` for each output. Timing, poisoning and statistics happen in here.
class Run {
 public:
  /// Without a workbench the case is only described: `measure` and `expect` do nothing.
  Run(const Benchmark& benchmark, const Job& job, const DeviceInfo& device, Outcome& outcome,
      Workbench* workbench, Observer observer);
  Run(const Run&) = delete;
  Run& operator=(const Run&) = delete;
  ~Run();

  const DeviceInfo& device() const { return *device_; }
  const Case& which() const { return job_->which; }
  /// False where the case is only described.
  bool is_live() const { return workbench_ != nullptr; }
  const std::string& variant() const { return job_->which.variant; }
  /// True on `cpu:0`, where the reference is what is timed.
  bool times_reference() const { return variant() == "reference"; }
  /// False for the reference and for libraries, which need none of the kernels' tables and scratch.
  bool uses_kernels() const;

  template <class T>
  T axis(const std::string& name) const {
    const Value& value = job_->which.params.at(name);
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
  bool has_input_file() const { return job_->which.params.contains(input_param); }
  const std::string& input_file() const { return job_->input; }

  /// Random numbers of their own for each `name`, from the run's seed.
  Random randomness(const std::string& name) const;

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
    return input<T>(name, shape, Place::device, problem_key(name), make);
  }
  /// An input that several benchmarks share. `key` names all that it depends on, but for the seed.
  template <class T, std::invocable<T*> Make>
  Buffer<T> input(const std::string& name, const Shape& shape, Place place, const std::string& key,
                  const Make& make) {
    const auto fill = [make](std::span<std::byte> bytes) { make(reinterpret_cast<T*>(bytes.data())); };
    return Buffer<T>{declare({name, ArraySpec::Role::input, scalar_of<T>, shape, place,
                              key + " " + std::to_string(job_->seed), fill})};
  }
  /// A small input that is already made.
  template <class T>
  Buffer<T> table(const std::string& name, const std::vector<T>& values) {
    const std::string key(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
    return input<T>(name, values.size(), Place::device, key,
                    [values](T* to) { std::ranges::copy(values, to); });
  }
  template <class T>
  Buffer<T> scratch(const std::string& name, const Shape& shape, Place place = Place::device) {
    return Buffer<T>{declare({name, ArraySpec::Role::scratch, scalar_of<T>, shape, place, {}, {}})};
  }
  template <class T>
  Buffer<T> output(const std::string& name, const Shape& shape, Place place = Place::device) {
    return Buffer<T>{declare({name, ArraySpec::Role::output, scalar_of<T>, shape, place, {}, {}})};
  }

  /// Declares a kernel parameter, and returns `usual` unless the run replaces it.
  /// Kernels that are declared afterwards get it as a macro.
  size_t parameter(const std::string& name, size_t usual);
  /// The parameter GROUP: `wanted`, or else the largest power of two that the device takes.
  size_t group_size(size_t wanted = 256);
  /// The parameter SIDE: that of the largest square work-group up to 16 x 16, as a power of two.
  size_t square_group_side();
  const Kernel& kernel(const std::string& file, const std::string& name, const Defines& defines = {});

  /// Makes the case `unsupported`, for this reason, unless `condition` holds.
  static void require(bool condition, const std::string& reason);
  /// The same, unless the device has this much local memory for the kernels.
  void require_local(size_t bytes) const;
  /// Adds a remark to the result.
  void note(const std::string& text) { outcome_->note(text); }

  /// Records the case's scalar outcome.
  void answer(double value) { outcome_->answer = number_value(value); }

  /// Records an answer that estimates a known value.
  void estimate(double value, double exact, double standard_error);
  /// For a launch that times its own steps.
  void record_part(const std::string& name, Seconds time) { parts_[name].push_back(time.count()); }

  /// Names what bounds the case in theory. `work_each` is the work counted for one of its instructions or
  /// bytes.
  void bounded_by(Peak peak, double work_each = 1) { bound_ = {peak, work_each}; }

  /// For a launch that waits or works on the host, which a device's events would not see.
  void time_on_host() { on_host_ = true; }
  /// A loop count, up to `limit`, that is set by timing unless the case has the parameter ITERATIONS.
  const Iterations& iterations(uint32_t limit);
  /// Gives successive launches different copies of the arrays, if one set of them would fit in a cache.
  void defeat_caches() { defeat_caches_ = true; }

  /// A library variant and `cpu:0` have launches of their own, and ignore `launch`.
  void measure(Work work, const Launch& launch = {});
  /// For work of `pieces` equal parts that may be too long for one launch on a slow device.
  void measure(Work work, size_t pieces, const std::function<void(Queue&, Slice)>& launch);

  /// Returns the worst error. Of several outputs, the first is what `cpu:0` times, and the last is the one
  /// whose error the result records.
  template <class T>
  double expect(const Buffer<T>& output, Tolerance tolerance, const Reference<T>& reference) {
    const auto untyped = [](const std::function<void(T*)>& make) -> std::function<void(std::byte*)> {
      if (!make) return {};
      return [&make](std::byte* to) { make(reinterpret_cast<T*>(to)); };
    };
    return check(output.array(), tolerance,
                 {untyped(reference.oracle), untyped(reference.tuned), reference.period, reference.shared,
                  reference.partial});
  }
  template <class T, std::invocable<T*> Oracle>
  double expect(const Buffer<T>& output, Tolerance tolerance, const Oracle& oracle) {
    return expect(output, tolerance, Reference<T>{.oracle = oracle});
  }

  /// A small output, after `expect`. Empty where the case is only described.
  template <class T>
  std::vector<T> read(const Buffer<T>& output) const {
    std::vector<T> values(is_live() ? output.size() : 0);
    read_into(output.array(), std::as_writable_bytes(std::span{values}));
    return values;
  }

  // For library variants and the harness.
  /// For a launch whose output stays where the harness cannot see it. `poison` is called before the launch
  /// that is checked, and `collect` after it.
  void keep_output_elsewhere(std::function<void()> poison, std::function<void()> collect) {
    poison_elsewhere_ = std::move(poison);
    collect_from_elsewhere_ = std::move(collect);
  }
  Array& array(const std::string& name);
  Device& backend() const { return workbench_->device(); }
  Description description() const;
  /// Throws unless the case was measured and every output was checked.
  void require_checked() const;

 private:
  class Measurement;
  struct Bound {
    Peak peak;
    double work_each;
  };

  std::string problem_key(const std::string& array) const;
  Array& declare(ArraySpec spec);
  Array& declare_random(ArraySpec spec, Uniform range);
  static void read_into(const Array& output, std::span<std::byte> to);
  double check(Array& output, Tolerance tolerance, const Reference<std::byte>& reference);
  std::shared_ptr<const os::Pages> expected(const Array& output, const Reference<std::byte>& reference) const;
  void announce(const std::string& stage) const;

  const Benchmark* benchmark_;
  const Job* job_;
  const DeviceInfo* device_;
  Outcome* outcome_;
  Workbench* workbench_;
  Observer observer_;
  std::deque<Array> arrays_;
  std::deque<Kernel> kernels_;
  std::optional<Iterations> iterations_;
  std::optional<Bound> bound_;
  std::map<std::string, std::vector<double>> parts_;
  std::function<void()> poison_elsewhere_;
  std::function<void()> collect_from_elsewhere_;
  bool defeat_caches_ = false;
  bool on_host_ = false;
  double work_ = 0;
  size_t outputs_checked_ = 0;
};

}  // namespace clgauge
