#include "runner/plan/fit.hpp"

#include <algorithm>

#include "base/containers.hpp"
#include "base/errors.hpp"
#include "core/job.hpp"
#include "runner/plan/stages.hpp"

namespace clgauge {
namespace {

bool is_too_large(const Catalogue& catalogue, const Case& bench_case, const DeviceInfo& device) {
  try {
    describe(catalogue, {.bench_case = bench_case}, device);
  } catch (const TooLarge&) {
    return true;
  } catch (const GroupTooLarge&) {
    return true;
  } catch (const Unsupported&) {
    return false;
  }
  return false;
}

std::optional<Case> shrunk(const Catalogue& catalogue, const Case& bench_case, const DeviceInfo& device,
                           const Settings& settings) {
  auto smaller = next_smaller(catalogue, bench_case, settings);
  while (smaller && is_too_large(catalogue, *smaller, device))
    smaller = next_smaller(catalogue, *smaller, settings);
  return smaller && !obstacle_to(catalogue, *smaller, device) ? smaller : std::nullopt;
}

}  // namespace

std::optional<Case> next_smaller(const Catalogue& catalogue, Case bench_case, const Settings& settings) {
  const Benchmark& benchmark = catalogue.of(bench_case);
  if (benchmark.axes.empty() || benchmark.is_users() || bench_case.params.contains(input_param))
    return std::nullopt;
  if (!benchmark.shrinks_by.empty()) {
    const auto& choices = std::ranges::find(benchmark.axes, benchmark.shrinks_by, &Axis::name)->choices;
    Value& choice = bench_case.params.at(benchmark.shrinks_by);
    if (settings.contains(benchmark.shrinks_by) || choice == choices.back()) return std::nullopt;
    choice = *std::next(std::ranges::find(choices, choice));
    return bench_case;
  }
  const auto size_on = [&](const Axis& axis) {
    return axis.range ? std::get<int64_t>(bench_case.params.at(axis.name)) : 0;
  };
  const Axis& axis = *std::ranges::max_element(benchmark.axes, {}, size_on);
  if (!axis.range || settings.contains(axis.name)) return std::nullopt;
  const int64_t half = size_on(axis) / 2 / axis.range->multiple * axis.range->multiple;
  if (half == 0 || !axis.accepts(half)) return std::nullopt;
  bench_case.params.at(axis.name) = half;
  return bench_case;
}

std::optional<std::string> obstacle_to(const Catalogue& catalogue, const Case& bench_case,
                                       const DeviceInfo& device) {
  try {
    describe(catalogue, {.bench_case = with_defaults_for_best(bench_case)}, device);
  } catch (const Unsupported& reason) {
    return reason.what();
  }
  return std::nullopt;
}

std::vector<Case> with_fitted_cases(const Catalogue& catalogue, const std::vector<Case>& cases,
                                    const DeviceInfo& device, const std::string& suite,
                                    const Settings& settings) {
  const auto is_the_suites_own = [&](const Case& bench_case) {
    const auto problems = benchmark_info(catalogue, catalogue.of(bench_case))
                              .suite_problems[suite == "full" ? "standard" : suite];
    return std::ranges::count(problems, catalogue.info().problem_of(bench_case).params) > 0;
  };
  std::vector<Case> all;
  for (const Case& bench_case : cases) {
    all.push_back(bench_case);
    const Benchmark& benchmark = catalogue.of(bench_case);
    if (!catalogue.runs_on(bench_case, device.backend) || waits_for_best(bench_case) ||
        benchmark.is_users() || !is_the_suites_own(bench_case)) {
      continue;
    }
    std::optional<Case> further;
    if (benchmark.native_case != nullptr && settings.empty())
      further = benchmark.native_case(bench_case, device);
    if (is_too_large(catalogue, bench_case, device))
      further = shrunk(catalogue, bench_case, device, settings);
    if (further && std::ranges::count(cases, *further) == 0) add_once(all, *further);
  }
  return all;
}

}  // namespace clgauge
