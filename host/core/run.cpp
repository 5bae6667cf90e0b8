#include "core/run.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/dump.hpp"
#include "core/errors.hpp"
#include "core/host_memory.hpp"
#include "core/library.hpp"
#include "core/measurement.hpp"
#include "core/text.hpp"
#include "os/machine.hpp"

namespace clgauge {
namespace {

std::string mebibytes(size_t bytes) {
  return fmt::format("{:.1f} MiB", static_cast<double>(bytes) / (1 << 20));
}

void require_room(const std::string& what, size_t needed, const std::string& limit_name, size_t limit) {
  if (needed > limit) {
    throw Unsupported(
        fmt::format("{} needs {}; {} is {}", what, mebibytes(needed), limit_name, mebibytes(limit)));
  }
}

}  // namespace

Run::Run(const Benchmark& benchmark, const Job& job, const DeviceInfo& device, Outcome& outcome,
         Workbench* workbench, Observer observer)
    : benchmark_(&benchmark),
      job_(&job),
      device_(&device),
      outcome_(&outcome),
      workbench_(workbench),
      observer_(std::move(observer)) {}

Run::~Run() {
  // After a failure, commands that use the arrays may still be in flight.
  try {
    if (workbench_ == nullptr) return;
    backend().finish();
    backend().close_lanes();
  } catch (const DriverError&) {  // NOLINT(bugprone-empty-catch): the first failure is the one to report.
  }
}

Random Run::randomness(const std::string& name) const { return {Random{job_->seed}.bits(stable_hash(name))}; }

std::string Run::problem_key(const std::string& array) const {
  return fmt::format("{} {} {}", problem_of(job_->which).file_name(""), array, job_->seed);
}

Array& Run::declare_random(ArraySpec spec, Uniform range) {
  const Random random = randomness(spec.name);
  spec.key = fmt::format("random {} {} {} {} {} {}", random.seed, spec.type.code(), range.low, range.high,
                         range.step, range.odd);
  spec.make = [=, type = spec.type](std::span<std::byte> bytes) { fill_random(bytes, type, range, random); };
  return declare(std::move(spec));
}

Array& Run::declare(ArraySpec spec) {
  require(spec.type != scalar_of<double> || device().fp64, "the device has no fp64");
  require(spec.place != Place::image || device().images, "the device has no images");
  // In doubles, because the product of the sides may not fit in an integer.
  const auto& sides = spec.shape.sides;
  require(std::accumulate(sides.begin(), sides.end(), 1.0, std::multiplies<double>{}) < 0x1p50,
          "the buffer '" + spec.name + "' is larger than any memory");
  Array& added = arrays_.emplace_back(std::move(spec), workbench_);

  size_t on_device = 0;
  size_t on_host = 0;  // Each array is there once, as an input's contents or an output's expected values.
  for (const Array& array : arrays_) {
    const bool placed_on_device = array.spec().place == Place::device || array.spec().place == Place::image;
    if (placed_on_device) on_device += array.allocated_bytes();
    on_host += array.allocated_bytes() * (placed_on_device && !device().unified_memory ? 1 : 2);
  }
  require_room("the buffer '" + added.spec().name + "'", added.allocated_bytes(),
               "the device's allocation limit", device().max_allocation_bytes);
  require_room("the case", on_device, "the device's memory", device().memory_bytes);
  require_room("checking the case", on_host, "the share of host memory that clgauge will take",
               os::memory_bytes() / 4 * 3);
  return added;
}

size_t Run::parameter(const std::string& name, size_t usual) {
  if (!uses_kernels()) return usual;
  auto value = static_cast<int64_t>(usual);
  if (job_->kernel_parameters.contains(name)) value = job_->kernel_parameters.at(name);
  if (job_->which.params.contains(name)) value = axis<int64_t>(name);
  const Axis allowed = Axis::kernel_parameter(name);
  require(allowed.accepts(value), "the kernel parameter " + name + " must be " + allowed.allowed());
  outcome_->kernel_parameters[name] = value;
  return value;
}

size_t Run::group_size(size_t wanted) {
  const size_t limit = device().max_group_size;
  const size_t size = parameter("GROUP", wanted <= limit ? wanted : std::bit_floor(limit));
  if (size > limit) throw GroupTooLarge(size, limit);
  return size;
}

size_t Run::square_group_side() {
  return parameter(
      "SIDE", std::bit_floor(static_cast<size_t>(std::sqrt(std::min<size_t>(device().max_group_size, 256)))));
}

bool Run::uses_kernels() const {
  return !times_reference() && !benchmark_->find_variant(variant())->from_library;
}

const Kernel& Run::kernel(const std::string& file, const std::string& name, const Defines& defines) {
  Kernel& kernel = kernels_.emplace_back();
  if (uses_kernels()) {
    Defines macros = defines;
    for (const auto& [macro, value] : outcome_->kernel_parameters) {
      macros.emplace(macro, std::to_string(value));
    }
    kernel.source = KernelFiles{job_->kernel_dir}.source(device().backend, file, name, macros);
    outcome_->kernels.push_back(
        {file, name, join(kernel.source.options, " "), stable_hash_hex(kernel.source.text)});
  }
  return kernel;
}

Description Run::description() const {
  Description description{.kernel_parameters = outcome_->kernel_parameters};
  if (iterations_ && uses_kernels()) description.kernel_parameters["ITERATIONS"] = iterations_->count;
  for (const Array& array : arrays_) description.arrays.push_back(array.spec());
  for (const Kernel& kernel : kernels_) {
    if (uses_kernels()) description.kernels.push_back(kernel.source);
  }
  return description;
}

void Run::require(bool condition, const std::string& reason) {
  if (!condition) throw Unsupported(reason);
}

void Run::require_local(size_t bytes) const {
  if (uses_kernels() && bytes > device().local_memory_bytes) {
    throw LocalMemoryTooLarge(bytes, device().local_memory_bytes);
  }
}

const Iterations& Run::iterations(uint32_t limit) {
  if (!job_->which.params.contains("ITERATIONS")) return iterations_.emplace(Iterations{.limit = limit});
  const auto fixed = axis<uint32_t>("ITERATIONS");
  require(fixed <= limit, "ITERATIONS must be at most " + std::to_string(limit));
  return iterations_.emplace(Iterations{.count = fixed, .limit = 0});
}

Array& Run::array(const std::string& name) {
  const auto found =
      std::ranges::find_if(arrays_, [&](const Array& array) { return array.spec().name == name; });
  if (found == arrays_.end()) throw std::logic_error(benchmark_->id + " has no array '" + name + "'");
  return *found;
}

void Run::announce(const std::string& stage) const {
  if (observer_) observer_(stage, *outcome_);
}

void Run::measure(Work work, const Launch& launch) {
  measure(work, 1, [&](Queue& queue, Slice) { launch(queue); });
}

void Run::measure(Work work, size_t pieces, const std::function<void(Queue&, Slice)>& launch) {
  work_ = work.amount;
  if (workbench_ == nullptr || times_reference()) return;
  if (uses_kernels()) return Measurement{*this}.time(pieces, launch);

  const LibrarySetup setup = LibraryVariant::find(job_->which);
  Measurement measurement{*this};
  const Launch library_launch = measurement.prepare(setup);
  measurement.time(1, [&](Queue& queue, Slice) { library_launch(queue); });
}

double Run::check(Array& output, Tolerance tolerance, const Reference<std::byte>& reference) {
  if (workbench_ == nullptr) return 0;
  const auto& timed = reference.tuned ? reference.tuned : reference.oracle;
  if (times_reference() && outputs_checked_ > 0) {
    timed(output.host());
  } else if (times_reference()) {
    const int all_threads = omp_get_max_threads();
    Measurement measurement{*this};
    omp_set_num_threads(axis<int>("threads"));
    measurement.time(1, [&](Queue&, Slice) { timed(output.host()); });
    omp_set_num_threads(all_threads);
  }

  announce("checking");
  const auto want = expected(output, reference);
  Comparison comparison(output.spec().name, output.spec().type, tolerance, want->bytes());
  output.compare(comparison);
  outcome_->check = {comparison.worst_error(), tolerance.limit, times_reference() && !reference.tuned};
  outcome_->differences = comparison.differences();
  try {
    if (!job_->dump_dir.empty()) {
      dump(job_->dump_dir, arrays_, output, comparison.passed() ? std::span<std::byte>{} : want->bytes());
    }
  } catch (const std::system_error& failure) {
    note(std::string("the dump is incomplete: ") + failure.what());
  }
  if (!comparison.passed()) throw WrongResult(comparison.message());
  ++outputs_checked_;
  return comparison.worst_error();
}

std::shared_ptr<const os::Pages> Run::expected(const Array& output,
                                               const Reference<std::byte>& reference) const {
  const size_t bytes =
      reference.period > 0 ? reference.period * output.spec().type.bytes : output.spec().bytes();
  const auto make = [&](std::span<std::byte> to) {
    fill_parallel(to, poison_pattern);
    if (reference.partial) read_into(output, to);
    reference.oracle(to.data());
  };
  if (reference.shared) return workbench_->store().get(problem_key(output.spec().name), bytes, make);
  auto pages = std::make_shared<os::Pages>(bytes);
  make(pages->bytes());
  return pages;
}

void Run::read_into(const Array& output, std::span<std::byte> to) {
  if (to.empty()) return;
  output.read([&](std::span<const std::byte> piece) {
    copy_parallel(to.data(), piece.data(), piece.size());
    to = to.subspan(piece.size());
  });
}

void Run::estimate(double value, double exact, double standard_error) {
  answer(value);
  outcome_->accuracy = {{"exact", exact}, {"error", value - exact}, {"standard_error", standard_error}};
}

void Run::require_checked() const {
  const auto outputs = static_cast<size_t>(std::ranges::count_if(arrays_, &Array::is_output));
  if (outcome_->rounds.size() != 1 || outputs == 0 || outputs_checked_ != outputs) {
    throw std::logic_error(benchmark_->id +
                           " must call measure once, and then expect for each of its outputs");
  }
}

}  // namespace clgauge
