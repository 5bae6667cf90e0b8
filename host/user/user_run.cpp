#include <fmt/format.h>

#include <cstring>

#include "core/measure/guards.hpp"
#include "core/measure/sampler.hpp"
#include "core/run.hpp"
#include "user/generated.hpp"
#include "user/output_rule.hpp"
#include "user/user_kernel.hpp"

namespace clgauge::user {
namespace {

using Kind = Parameter::Kind;

const Test& test_of(const UserKernel& kernel, const Run& run) {
  if (!kernel.from_piglit) return kernel.tests.front();
  return *std::ranges::find(kernel.tests, run.axis<std::string>("test"), &Test::name);
}

std::vector<std::byte> contents_of(const Array& array) {
  std::vector<std::byte> contents;
  array.read([&](auto piece) { contents.insert(contents.end(), piece.begin(), piece.end()); });
  return contents;
}

/// piglit's runner has no guard zones, and takes any number where a NaN or an infinity is expected.
bool passes_in_piglit(const Array& output, const Array::Expected& rule, double declared_limit) {
  const ArraySpec& spec = output.spec();
  const std::vector<std::byte> actual = contents_of(output);
  std::vector<std::byte> expected(rule.values->bytes().begin(), rule.values->bytes().end());
  visit(spec.type, [&]<class T>(T) {
    const std::span got = elements_of<T>(actual);
    auto* wanted = reinterpret_cast<T*>(expected.data());
    for (size_t i = 0; i < got.size(); ++i) {
      if (!std::isfinite(static_cast<double>(wanted[i])) && !std::isnan(static_cast<double>(got[i])))
        wanted[i] = got[i];
    }
  });
  Tolerance tolerance = rule.tolerance;
  tolerance.limit = declared_limit;
  OutputCheck lenient(spec.name, spec.type, tolerance, expected);
  lenient.add(actual);
  return lenient.passed();
}

/// Whether an array has the right values, and nothing was written beside it.
bool passes_here(const Array& array) {
  const ArraySpec& spec = array.spec();
  const Array::Expected* rule = array.expected();
  OutputCheck check(spec.name, spec.type, rule != nullptr ? rule->tolerance : exact,
                    rule != nullptr ? rule->values->bytes() : Bytes{});
  rule != nullptr ? array.compare(check) : array.compare_guards(check);
  return check.passed();
}

/// The fastest unit that takes operands of this type.
Peak arithmetic_peak(const DeviceInfo& device, Scalar type) {
  std::vector<Peak> units{Peak::matrix_int8, Peak::matrix_fp16, Peak::fp16};
  if (type.kind == 'f') units = {Peak::matrix_fp16, Peak::fp16};
  if (type == scalar_of<float>) units = {Peak::matrix_tf32, Peak::fp32};
  if (type == scalar_of<double>) units = {Peak::matrix_fp64, Peak::fp64};
  return std::ranges::max(units, {}, [&](Peak unit) { return peak_at(device, unit, 1).value_or(0); });
}

class TestRun {
 public:
  TestRun(Run& run, const UserKernel& kernel) : run_(&run), kernel_(&kernel), test_(&test_of(kernel, run)) {}

  void run() {
    if (!kernel_->note.empty()) run_->note(kernel_->note);
    require_features(run_->device(), kernel_->needs, *test_);
    if (!test_->obstacle.empty()) throw Unchecked(test_->obstacle);
    declare_kernel();
    for (const Parameter& parameter : test_->parameters)
      bound_.push_back({&parameter, parameter.kind == Kind::memory
                                        ? &run_->declare(array_for(parameter, job(), test_->name))
                                        : nullptr});
    if (sets_ > 1) declare_generated();
    if (!run_->is_live()) return;
    for (size_t set = 0; set < sets_; ++set) prepare_checks(set);
    allocate_images();
    try {
      measure();
      for (const Bound& each : bound_) verify(each);
      if (sets_ > 1) require_honest_time();
    } catch (const WrongResult& miss) {
      if (const auto* trespass = dynamic_cast<const Trespass*>(&miss);
          trespass != nullptr && trespass->is_in_input)
        throw WrongResult(miss.what() +
                          std::string(R"(. If it is meant to, give that an "expect", or "scratch": true)"));
      if (!kernel_->from_piglit || !passes_only_in_piglit()) throw;
      throw Unchecked(
          std::string("piglit's runner would not notice this, so the test itself may be at fault: ") +
          miss.what());
    }
  }

 private:
  /// What one parameter has on the device.
  struct Bound {
    const Parameter* parameter;
    Array* array;
    std::unique_ptr<Memory> image;
  };

  const Job& job() const { return run_->declared().job; }

  void declare_kernel() {
    Params macros = run_->bench_case().params;
    std::erase_if(macros, [](const auto& param) { return !is_kernel_parameter(param.first); });
    macros.insert(run_->declared().kernel_parameters.begin(), run_->declared().kernel_parameters.end());
    declared_kernel_ = &run_->kernel(source_of(*kernel_, *test_, macros, run_->device()));
  }

  void declare_generated() const {
    run_->vary_inputs(sets_);
    if (!kernel_->wants_warm_caches) run_->defeat_caches();
    if (kernel_->bytes > 0) run_->bounded_by(Peak::memory, kernel_->work / kernel_->bytes);
    std::optional<Scalar> narrowest;
    for (const Parameter& parameter : test_->parameters) {
      if (parameter.random && (!narrowest || parameter.random->type.bytes < narrowest->bytes))
        narrowest = parameter.random->type;
    }
    if (kernel_->flops > 0 && narrowest) run_->bounded_by(arithmetic_peak(run_->device(), *narrowest), 2);
  }

  std::shared_ptr<const os::Pages> expected_values(const Parameter& parameter, const Expectation& expect,
                                                   size_t set) const {
    if (expect.is_from_reference()) return std::make_shared<os::Pages>(reference_file(job(), parameter, set));
    const auto values = std::make_shared<os::Pages>(parameter.bytes);
    expect.data.read(0, values->bytes());
    return values;
  }

  /// Gives each output its expected values for one set of inputs. Throws Unchecked unless every check can
  /// fail.
  void prepare_checks(size_t set) const {
    Inputs inputs;
    for (const auto& [parameter, array, image] : bound_) {
      if (parameter->has_contents()) inputs[parameter->name] = array->contents(set);
    }
    bool expects_change = false;
    for (const auto& [parameter, array, image] : bound_) {
      const auto& expect = parameter->expect;
      if (!expect) continue;
      const auto values = expected_values(*parameter, *expect, set);
      const OutputRule rule(array->spec().type, expect->tolerance, inputs[parameter->name], values->bytes());
      const auto answer = rule.wrong_answer_that_passes(inputs);
      if (answer && !kernel_->from_piglit) {
        throw Unchecked(fmt::format("the check of '{}' cannot fail: {} would pass it. Tighten its tolerance",
                                    parameter->name, *answer));
      }
      expects_change |= !rule.expects_no_change();
      Tolerance tolerance = rule.tolerance();
      // piglit's files are not the user's to mend, and the exact answer is evidence all the same.
      if (answer) tolerance.limit = 0;
      array->expected_by_set.push_back({values, tolerance});
    }
    if (!expects_change) throw Unchecked("the check cannot fail: a launch that did nothing would pass it");
  }

  /// The harness fills, reads and digests only buffers. So each image has one that stands for it, and its
  /// pixels are copied outside the timed interval.
  void allocate_images() {
    for (auto& [parameter, array, image] : bound_) {
      const auto& declared = parameter->image;
      if (!declared) continue;
      ImageShape shape = *declared;
      shape.is_written = !array->is_input();
      image = run_->backend().allocate_image(shape);
      if (!shape.is_written) continue;
      run_->writes_remotely({[this] { copy_images(true, true); }, [this] { copy_images(false, true); }});
      run_->note("launches that write to an image are timed one by one");
    }
  }

  void copy_images(bool to_images, bool only_written) const {
    for (const auto& [parameter, array, image] : bound_) {
      if (!image || (only_written && array->is_input())) continue;
      const Memory& buffer = array->memory();
      run_->backend().copy(0, to_images ? *image : buffer, to_images ? buffer : *image,
                           array->spec().bytes());
    }
    run_->backend().finish();
  }

  void launch(const Queue& queue) const {
    const auto memory_of = [&](size_t index) {
      const Bound& own = bound_[index];
      return own.image ? own.image.get() : &own.array->memory();
    };
    queue.launch_range(*declared_kernel_, test_->range, arguments_of(*test_, memory_of));
  }

  void measure() const {
    bool has_launched = false;
    try {
      run_->measure(Work{kernel_->work}, [&](Queue& queue) {
        if (!std::exchange(has_launched, true)) copy_images(true, false);
        launch(queue);
      });
    } catch (const BuildFailure&) {
      require_c_version(run_->backend(), kernel_->build_options);
      throw;
    }
  }

  void verify(const Bound& bound) const {
    const auto& [parameter, array, image] = bound;
    if (!parameter->expect) return;
    const auto& [values, tolerance] = *array->expected();
    try {
      run_->expect(*array, tolerance,
                   {[bytes = values->bytes()](std::byte* to) { std::ranges::copy(bytes, to); }});
    } catch (const WrongResult& miss) {
      const std::string& name = parameter->name;
      if (!parameter->has_contents() && !kernel_->from_piglit && reads_earlier_contents(*array)) {
        throw WrongResult(fmt::format(
            R"(what the kernel writes to '{}' depends on what that held before. Give it an "in" with its first values)",
            name));
      }
      if (!parameter->expect->is_opaque) throw;
      throw WrongResult(fmt::format(
          R"({}. The bytes of '{}' have no known type, and so must match exactly. If they are floats, add "as": "float" to that argument in {})",
          miss.what(), name, kernel_->files.front().filename().string()));
    }
  }

  /// A round has only a few sets of inputs, whose answers a kernel could keep. It would then be much slower
  /// on every set that is new to it.
  bool is_faster_the_second_time() const {
    const auto seconds_on = [&](size_t set) {
      for (const auto& [parameter, array, image] : bound_) {
        if (array == nullptr) continue;
        array->load(set);
        if (!array->is_input()) array->poison();
      }
      const Sample sample = time_commands(run_->backend(), 1, [&] { launch(Queue(run_->backend())); });
      return sample.event_seconds > 0 ? sample.event_seconds : sample.host_seconds;
    };
    constexpr size_t pairs = 8;
    constexpr double launch_jitter_seconds = 20e-6;
    for (size_t set = sets_; set < sets_ + 2 * pairs; set += 2) {
      for (const auto& [parameter, array, image] : bound_) {
        if (parameter->random) array->contents(set);
      }
      seconds_on(0);  // The device has been idle.
      const double first = seconds_on(set);
      if (first < 2 * seconds_on(set) + launch_jitter_seconds) return false;
    }
    return true;
  }

  void require_honest_time() const {
    if (run_->device().is_simulator) return;
    if (is_faster_the_second_time()) {
      throw WrongResult(
          "it is more than twice as fast on inputs that it has seen before, so it keeps its answers");
    }
    const Result measured{run_->outcome()};
    if (!measured.exceeds_limit()) return;
    throw Unchecked(fmt::format(
        R"(it would be {:.0f}% of the hardware's limit, so it gets no number. Is "work" more than it does?)",
        100 * measured.share_of_limit().value_or(0)));
  }

  /// Whether a launch writes one thing over one value, and another over another, as `+=` does. Poison hides
  /// that, since a NaN stays as it is.
  bool reads_earlier_contents(Array& output) const {
    const auto launch_over = [&](uint32_t pattern) {
      for (const auto& [parameter, array, image] : bound_) {
        if (array != nullptr && !array->is_input())
          array->fill(array == &output ? pattern : poison_pattern, true);
      }
      copy_images(true, true);
      launch(Queue(run_->backend()));
      copy_images(false, true);
      std::vector<std::byte> contents = contents_of(output);
      return holds_pattern(contents, pattern) ? std::vector<std::byte>{} : contents;
    };
    constexpr uint32_t small = 0x3C3C3C3C;
    constexpr uint32_t large = 0x40404040;
    const std::vector<std::byte> over_small = launch_over(small);
    const std::vector<std::byte> over_large = launch_over(large);
    if (over_small.empty() || over_large.empty() || launch_over(small) != over_small) return false;
    const size_t size = output.spec().type.bytes;
    for (size_t at = 0; at < over_small.size(); at += size) {
      const bool is_written = !holds_pattern(Bytes{over_small}.subspan(at, size), small) &&
                              !holds_pattern(Bytes{over_large}.subspan(at, size), large);
      if (is_written && std::memcmp(&over_small[at], &over_large[at], size) != 0) return true;
    }
    return false;
  }

  /// Judges by the latest launch.
  bool passes_only_in_piglit() const {
    bool fails_here = false;
    for (const auto& [parameter, array, image] : bound_) {
      if (array == nullptr) continue;
      if (array->copies() == 0) return false;
      const Array::Expected* rule = array->expected();
      const auto& declared = parameter->expect;
      if (rule != nullptr && declared && !passes_in_piglit(*array, *rule, declared->tolerance.limit))
        return false;
      fails_here |= !passes_here(*array);
    }
    return fails_here;
  }

  Run* run_;
  const UserKernel* kernel_;
  const Test* test_;
  size_t sets_ = input_sets_of(*test_);
  const Kernel* declared_kernel_ = nullptr;
  std::vector<Bound> bound_;
};

}  // namespace

void run_test(Run& run, const UserKernel& kernel) { TestRun(run, kernel).run(); }

}  // namespace clgauge::user
