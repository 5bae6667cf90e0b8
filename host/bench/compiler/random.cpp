// compiler.random: a generated kernel, checked against our own evaluator of its syntax tree.

#include <fmt/format.h>

#include <cstring>

#include "bench/compiler/evaluator.hpp"
#include "bench/compiler/reducer.hpp"
#include "core/run.hpp"

namespace clgauge {
namespace {

using fuzz::Tree;

Tree tree_of(const Job& job) {
  if (!job.reduced_kernel.empty()) return fuzz::decode(job.reduced_kernel);
  return fuzz::generate(std::get<int64_t>(job.bench_case.params.at("program")));
}

void require_features(const DeviceInfo& device, const Tree& tree) {
  Run::require(tree.suits_cuda || device.backend == "opencl",
               "it needs OpenCL's vectors and built-in functions; every fourth program does without");
  if (tree.group_size > device.max_group_size) throw GroupTooLarge(tree.group_size, device.max_group_size);
  for (const fuzz::Node* node : fuzz::nodes_of(tree.body)) {
    const fuzz::Type type = node->type;
    if (type.bits() == 64) device.require(type.is_real() ? Feature::fp64 : Feature::int64);
    Run::require(!type.is_real() || !(device.embedded_profile || device.rounds_toward_zero),
                 "it needs the exact floating point of the full profile");
  }
}

KernelSource source_for(const Run& run, const Tree& tree) {
  const BackendFacts backend = backend_facts(run.device().backend);
  KernelSource source{.name = fuzz::kernel_name, .options = backend.build_options};
  if (backend.name != "opencl")
    source = KernelFiles{}.source(backend.name, "compiler/cuda.h", source.name, {});
  source.file = run.job().reduced_kernel.empty() ? fmt::format("program_{}.cl", run.axis<size_t>("program"))
                                                 : "reduced.cl";
  source.text += fuzz::source_of(tree);
  source.options.emplace_back("-w");  // Much in it is pointless.
  return source;
}

/// Every machine that clgauge runs on is little-endian.
void store(std::byte* to, size_t index, uint64_t bits, Scalar lane) {
  std::memcpy(to + index * lane.bytes, &bits, lane.bytes);
}

ArraySpec array_for(const fuzz::Parameter& parameter, const Tree& tree) {
  const fuzz::Node& node = *parameter.node;
  const fuzz::Type type = node.element_type();
  if (node.kind == fuzz::Kind::output)
    return {parameter.name, ArraySpec::Role::output, type.lane, tree.items() * type.width};
  const auto lanes =
      node.is_output() ? std::vector<uint64_t>(fuzz::counters, fuzz::counter_start) : node.values;
  return {.name = parameter.name,
          .role = node.is_output() ? ArraySpec::Role::output : ArraySpec::Role::input,
          .type = type.lane,
          .shape = lanes.size(),
          .key = fmt::format("{} {}", type.lane.code(), fmt::join(lanes, " ")),
          .make = [=](std::span<std::byte> to) {
            for (size_t i = 0; i < lanes.size(); ++i) store(to.data(), i, lanes[i], type.lane);
          }};
}

void random_kernel(Run& run) {
  const Tree tree = tree_of(run.job());
  require_features(run.device(), tree);
  const auto parameters = fuzz::parameters_of(tree);
  const auto arrays =
      mapped(parameters, [&](const auto& parameter) { return &run.declare(array_for(parameter, tree)); });
  const Kernel& kernel = run.kernel(source_for(run, tree));
  run.time_build();
  run.measure(Work{1}, [&](Queue& q) {
    q.launch_range(kernel, NdRange::of_groups({tree.groups, 1}, {tree.group_size, 1}),
                   mapped(arrays, [](const Array* array) { return Argument{.memory = &array->memory()}; }));
  });

  std::optional<fuzz::Evaluation> evaluation;
  for (size_t i = 0; i < arrays.size() && arrays[i]->is_output(); ++i) {
    run.expect(*arrays[i], exact, {.oracle = [&](std::byte* want) {
      if (!evaluation) evaluation = fuzz::evaluate(tree);
      const fuzz::Elements& lanes = evaluation->outputs.at(parameters[i].node);
      for (size_t at = 0; at < lanes.size(); ++at) {
        if (const auto& bits = lanes[at]) store(want, at, *bits, arrays[i]->spec().type);
      }
    }});
  }
}

void reduce(const Job& job, const Outcome& failure, const FailsAlike& fails_alike) {
  const auto wrong_output = [](const Outcome& outcome) {
    return outcome.differences.empty() ? "" : outcome.differences.front().buffer;
  };
  fuzz::reduce(tree_of(job), wrong_output(failure), [&](const Tree& tree) {
    const auto outcome = fails_alike(fuzz::encode(tree), {fuzz::construct_of(tree), fuzz::source_of(tree)});
    return outcome ? std::optional{wrong_output(*outcome)} : std::nullopt;
  });
}

const Registration registration{{
    .id = "compiler.random",
    .summary = "Builds and checks a random kernel; the time from its source to its first result",
    .unit = units::milliseconds,
    .bound_by = BoundBy::host,
    .axes = {Axis::number("program")},
    .has_reference = false,
    .smoke = {"program=120"},  // It needs neither 64 bits nor large work-groups.
    .quick = {},
    .standard = {},
    .full = {"program=1..20"},
    .body = random_kernel,
    .reduce = reduce,
}};

}  // namespace
}  // namespace clgauge
