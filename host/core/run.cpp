#include "core/run.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "base/errors.hpp"
#include "base/text.hpp"

namespace clgauge {

Declaration& Run::draft() {
  if (is_measured_)
    throw std::logic_error(benchmark().id + " must declare everything before it calls measure, once");
  return declared_;
}

Array& Run::declare(ArraySpec spec) {
  const bool may_run_users_code =
      benchmark().is_users() || (uses_kernels() && !declared_.job.kernel_dir.empty());
  spec.is_guarded = may_run_users_code && spec.place == Place::device && spec.bytes() > 0 &&
                    !bench_case().has("timing", "total");
  return workspace_.add(std::move(spec), mode_->workbench());
}

Array& Run::declare_random(ArraySpec spec, Uniform range) {
  const Random random = randomness(spec.name);
  spec.key = fmt::format("random {} {} {} {} {} {}", random.seed, spec.type.code(), range.low, range.high,
                         range.step, range.odd);
  spec.make = [=, type = spec.type](std::span<std::byte> bytes) { fill_random(bytes, type, range, random); };
  return declare(std::move(spec));
}

Buffer<uint32_t> Run::state(const std::string& name, size_t count) {
  return Buffer<uint32_t>{
      declare({.name = name,
               .role = ArraySpec::Role::input,
               .type = scalar_of<uint32_t>,
               .shape = count,
               .key = fmt::format("{} zeros", count),
               .make = [](std::span<std::byte> bytes) { std::ranges::fill(bytes, std::byte{}); },
               .is_state = true})};
}

size_t Run::parameter(const std::string& name, size_t default_value) {
  if (!uses_kernels()) return default_value;
  auto value = static_cast<int64_t>(default_value);
  if (declared_.job.kernel_parameters.contains(name)) value = declared_.job.kernel_parameters.at(name);
  if (bench_case().params.contains(name)) value = axis<int64_t>(name);
  const Axis allowed = Axis::kernel_parameter(name);
  require(benchmark().is_users() || allowed.accepts(value),
          "the kernel parameter " + name + " must be " + allowed.allowed());
  draft().kernel_parameters[name] = value;
  return value;
}

void Run::alternatives(const std::vector<std::string>& names, const Rows& rows) {
  for (const auto& row : rows) {
    KernelParameters& parameters = draft().alternatives.emplace_back();
    for (size_t i = 0; i < names.size(); ++i) parameters[names[i]] = static_cast<int64_t>(row.at(i));
  }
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

const Kernel& Run::kernel(const std::string& file, const std::string& name, const Defines& defines) {
  if (!uses_kernels()) return workspace_.kernels.emplace_back();
  Defines macros = defines;
  if (!device().int64) macros.emplace("NO_INT64", "1");
  for (const auto& [macro, value] : declared_.kernel_parameters) {
    macros.emplace(macro, std::to_string(value));
  }
  return kernel(KernelFiles{declared_.job.kernel_dir}.source(device().backend, file, name, macros));
}

const Kernel& Run::kernel(KernelSource source) {
  draft().runs_users_code |= source.from_user;
  remarks_.kernels.push_back(
      {source.file, source.name, join(source.options, " "), stable_hash_hex(source.text)});
  return workspace_.kernels.emplace_back(Kernel{std::move(source)});
}

void Run::require(bool condition, const std::string& reason) {
  if (!condition) throw Unsupported(reason);
}

void Run::require_local(size_t bytes) const {
  if (uses_kernels() && bytes > device().local_memory_bytes) {
    throw LocalMemoryTooLarge(bytes, device().local_memory_bytes);
  }
}

void Run::uses_instruction(const std::string& name, bool proven) {
  remarks_.instruction = name;
  remarks_.unproven = !proven;
  note("uses " + name + (proven ? "" : ", in a kernel that is unproven on hardware"));
}

const Iterations& Run::iterations(uint32_t limit) {
  if (!bench_case().params.contains("ITERATIONS"))
    return workspace_.iterations.emplace(Iterations{.limit = limit});
  const auto fixed = axis<uint32_t>("ITERATIONS");
  require(fixed <= limit, "ITERATIONS must be at most " + std::to_string(limit));
  return workspace_.iterations.emplace(Iterations{.count = fixed, .limit = 0});
}

Array& Run::array(const std::string& name) {
  const auto found =
      std::ranges::find_if(workspace_.arrays, [&](const Array& array) { return array.spec().name == name; });
  if (found == workspace_.arrays.end())
    throw std::logic_error(declared_.benchmark.id + " has no array '" + name + "'");
  return *found;
}

void Run::measure(Work work, const Launch& launch) {
  measure(work, 1, [&](Queue& queue, Slice) { launch(queue); });
}

void Run::measure(Work work, size_t pieces, const SlicedLaunch& launch) {
  draft().work = work.amount;
  is_measured_ = true;
  mode_->measure(*this, declared_, workspace_, pieces, launch);
}

void Run::estimate(double value, double exact, double standard_error) {
  answer(value);
  remarks_.accuracy = {{"exact", exact}, {"error", value - exact}, {"standard_error", standard_error}};
}

Outcome Run::outcome() const {
  Outcome outcome = mode_->outcome();
  outcome.kernel_parameters = declared_.kernel_parameters;
  outcome.kernels = remarks_.kernels;
  outcome.instruction = remarks_.instruction;
  outcome.unproven = remarks_.unproven;
  outcome.answer = remarks_.answer;
  outcome.accuracy = remarks_.accuracy;
  outcome.notes.insert(outcome.notes.begin(), remarks_.notes.begin(), remarks_.notes.end());
  return outcome;
}

Outline Run::outline() const {
  Outline outline{.kernel_parameters = declared_.kernel_parameters, .unproven = remarks_.unproven};
  for (const Array& array : workspace_.arrays) outline.arrays.push_back(array.spec());
  if (!uses_kernels()) return outline;
  outline.alternatives = declared_.alternatives;
  if (workspace_.iterations) outline.kernel_parameters["ITERATIONS"] = workspace_.iterations->count;
  for (const Kernel& kernel : workspace_.kernels) outline.kernels.push_back(kernel.source);
  return outline;
}

}  // namespace clgauge
