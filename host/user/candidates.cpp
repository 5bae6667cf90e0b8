// Turns a case of a problem into one launch: a candidate's, or that of the reference kernel.

#include <fmt/format.h>

#include "base/containers.hpp"
#include "core/measure/guards.hpp"
#include "core/run.hpp"
#include "os/files.hpp"
#include "user/generated.hpp"

namespace clgauge::user {
namespace {

Problem::Values axes_of(const Problem& problem, const Case& bench_case) {
  Problem::Values values;
  for (const auto& [name, list] : problem.axes) values[name] = std::get<int64_t>(bench_case.params.at(name));
  return values;
}

UserKernel launch_of(const Problem& problem, const Candidate& candidate, const Case& bench_case,
                     const Problem::Values& parameters) {
  try {
    return problem.launch_of(candidate, axes_of(problem, bench_case), parameters);
  } catch (const InputError& error) {
    throw Unchecked(error.what());
  }
}

/// One launch of the reference kernel, whose outputs go to their files.
void launch_reference(const Test& test, const Program& program, std::deque<Array>& arrays, const Job& job,
                      Workbench& workbench, size_t set) {
  std::map<size_t, Array*> by_index;
  for (size_t index = 0; index < test.parameters.size(); ++index) {
    if (test.parameters[index].kind != Parameter::Kind::memory) continue;
    Array& array = arrays.at(by_index.size());
    by_index[index] = &array;
    array.load(set);
    if (!array.is_input()) array.poison();
  }
  workbench.device().launch(0, program, test.range,
                            arguments_of(test, [&](size_t index) { return &by_index.at(index)->memory(); }));
  workbench.device().finish();
  for (const auto& [index, array] : by_index) {
    const Parameter& parameter = test.parameters[index];
    if (!parameter.expect || !parameter.expect->is_from_reference()) continue;
    const os::Pages values(parameter.bytes);
    workbench.read_into(array->region(), values.bytes());
    // A narrower element may hold the poison's bits by right.
    const size_t step = std::max<size_t>(array->spec().type.bytes, 4);
    for (size_t at = 0; at + step <= parameter.bytes && array->spec().type.kind == 'f'; at += step) {
      if (parameter.expect->tolerance.padded ||
          !holds_pattern(values.bytes().subspan(at, step), poison_pattern))
        continue;
      throw WrongResult(
          fmt::format("it leaves {}[{}] unwritten", parameter.name, at / array->spec().type.bytes));
    }
    os::replace_file(reference_file(job, parameter, set),
                     {{reinterpret_cast<const char*>(values.bytes().data()), parameter.bytes}});
  }
}

}  // namespace

void run_candidate(Run& run, const Problem& problem) {
  const Candidate& candidate = *std::ranges::find(problem.candidates, run.variant(), &Candidate::name);
  Problem::Values parameters;
  for (const auto& [name, list] : candidate.parameters) {
    const Value* given = find_in(run.bench_case().params, name);
    if (given != nullptr && !std::holds_alternative<int64_t>(*given))
      throw Unchecked(fmt::format("the parameter {} must be a whole number", name));
    parameters[name] = static_cast<int64_t>(run.parameter(name, list.front()));
  }
  const UserKernel kernel = launch_of(problem, candidate, run.bench_case(), parameters);
  require_small_enough(run.device(), kernel.tests.at(0));
  run_test(run, kernel);
}

void make_reference(const Problem& problem, const Job& job, Workbench& workbench) {
  const Candidate& reference = *std::ranges::find_if(problem.candidates, &Candidate::is_reference);
  Problem::Values parameters;
  for (const auto& [name, list] : reference.parameters) parameters[name] = list.front();
  const UserKernel kernel = launch_of(problem, reference, job.bench_case, parameters);
  const Test& test = kernel.tests.at(0);
  const DeviceInfo& device = workbench.device().info();
  require_features(device, kernel.needs, test);
  require_small_enough(device, test);

  Workspace workspace{device};
  for (const Parameter& parameter : test.parameters) {
    if (parameter.kind != Parameter::Kind::memory) continue;
    ArraySpec spec = array_for(parameter, job, test.name);
    spec.is_guarded = true;
    workspace.add(std::move(spec), &workbench).place(1);
  }
  const Program& program =
      *workbench.compile(source_of(kernel, test, {parameters.begin(), parameters.end()}, device)).program;
  for (size_t set = 0; set < input_sets_of(test); ++set) {
    launch_reference(test, program, workspace.arrays, job, workbench, set);
    require_intact(workspace);
  }
}

}  // namespace clgauge::user
