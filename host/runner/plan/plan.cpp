#include "runner/plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "base/errors.hpp"
#include "base/text.hpp"
#include "core/job.hpp"
#include "results/case_pattern.hpp"
#include "runner/plan/setting_values.hpp"
#include "runner/plan/stages.hpp"

namespace clgauge {
namespace {

constexpr size_t most_cases = 10'000;

/// An empty list of variants stands for all.
bool is_wanted(const std::vector<std::string>& variants, const std::string& name) {
  return variants.empty() || std::ranges::count(variants, name) > 0;
}

bool matches_any(const std::vector<std::string>& patterns, const std::string& id) {
  return patterns.empty() ||
         std::ranges::any_of(patterns, [&](const auto& pattern) { return names_benchmark(pattern, id); });
}

void require_few(size_t cases) {
  if (cases > most_cases) {
    throw InputError(fmt::format("that makes more than {} cases; sweep fewer values", most_cases));
  }
}

/// The kernel parameters that a case declares, found by describing it for a device with no limits.
std::vector<Axis> kernel_parameters_of(const Case& bench_case) {
  constexpr size_t plenty = size_t{1} << 50;
  const DeviceInfo generous{.backend = "opencl",
                            .type = "gpu",
                            .architecture = "sm_89",
                            .memory_bytes = plenty,
                            .max_allocation_bytes = plenty,
                            .local_memory_bytes = plenty,
                            .max_group_size = 1024,
                            .simd_width = 32,
                            .fp64 = true,
                            .fp16 = true,
                            .images = true};
  try {
    const auto declared =
        describe(Catalogue::built_in(), {.bench_case = bench_case}, generous).kernel_parameters;
    return mapped(declared, [](const auto& parameter) { return Axis::kernel_parameter(parameter.first); });
  } catch (const Unsupported&) {
    return {};  // The run will report it.
  }
}

/// Turns one entry of a suite into cases, and learns on the way which names mean something.
class Expansion {
 public:
  std::vector<Case> cases_of(const Benchmark& benchmark, const std::string& preset, const Settings& settings,
                             const std::function<bool(const std::string&)>& wants_variant) {
    std::vector<Case> cases;
    for (const Variant& variant : benchmark.variants) {
      variants.push_back(variant.name);
      if (!wants_variant(variant.name)) continue;
      for (const auto& sweep : benchmark.preset(preset)) {
        Settings all = settings;
        all.merge(parse_settings(sweep.empty() ? std::vector<std::string>{} : split(sweep, ' ')));
        add_sweep(benchmark, variant, all, cases);
      }
    }
    return cases;
  }

  std::vector<std::string> variants;
  std::vector<std::string> axes;
  SettingValues values;

 private:
  void add_sweep(const Benchmark& benchmark, const Variant& variant, const Settings& settings,
                 std::vector<Case>& cases) {
    std::vector<Case> some{{benchmark.id, variant.name, {}}};
    for (const Axis& axis : benchmark.axes) some = cross(some, axis, settings, true);
    for (const Axis& axis : variant.axes) some = cross(some, axis.or_else(best_value), settings, true);
    std::erase_if(some, [&](const Case& bench_case) {
      return benchmark.exists != nullptr && !benchmark.exists(bench_case);
    });
    if (benchmark.is_users()) {
      for (const auto& [name, values] : settings) {
        if (is_kernel_parameter(name) && variant.has_macro(name))
          some = cross(some, Axis::macro(name), settings, false);
      }
    } else if (!some.empty() && std::ranges::any_of(settings, [](const auto& setting) {
                 return is_kernel_parameter(setting.first);
               })) {
      for (const Axis& axis : kernel_parameters_of(with_defaults_for_best(some.front()))) {
        some = cross(some, axis, settings, false);
      }
    }
    cases.insert(cases.end(), some.begin(), some.end());
  }

  std::vector<Case> cross(const std::vector<Case>& cases, const Axis& axis, const Settings& settings,
                          bool always) {
    axes.push_back(axis.name);
    if (cases.empty() || (!always && !settings.contains(axis.name))) return cases;
    const std::vector<Value> taken =
        settings.contains(axis.name) ? values.taken_by(cases.front().benchmark, axis, settings.at(axis.name))
                                     : std::vector{axis.default_value};
    require_few(cases.size() * taken.size());
    std::vector<Case> crossed;
    for (const Case& bench_case : cases) {
      for (const Value& value : taken) crossed.emplace_back(bench_case).params[axis.name] = value;
    }
    return crossed;
  }
};

/// A benchmark that an entry's preset leaves out still runs when it is asked for by name.
std::string preset_for(const Benchmark& benchmark, const Suite::Entry& entry,
                       std::vector<std::string> patterns = {}) {
  std::ranges::copy(entry.patterns, std::back_inserter(patterns));
  const bool is_named = std::ranges::any_of(patterns, [&](const std::string& pattern) {
    return pattern != "*" && names_benchmark(pattern, benchmark.id);
  });
  return is_named && benchmark.preset(entry.preset).empty() ? "full" : entry.preset;
}

/// One benchmark's cases, from all the entries of a suite.
std::vector<Case> cases_in(const Suite& suite, const Benchmark& benchmark, const Choice& choice,
                           Expansion& seen) {
  std::vector<Case> cases;
  std::set<Case> planned;
  for (const Suite::Entry& entry : suite.entries) {
    if (!matches_any(entry.patterns, benchmark.id)) continue;
    Settings settings = choice.settings;
    settings.insert(entry.settings.begin(), entry.settings.end());
    const auto wanted = [&](const std::string& variant) {
      return is_wanted(entry.variants, variant) && choice.admits({benchmark.id, variant, {}});
    };
    for (const Case& bench_case :
         seen.cases_of(benchmark, preset_for(benchmark, entry, choice.patterns), settings, wanted)) {
      if (planned.insert(bench_case).second) cases.push_back(bench_case);
    }
    require_few(cases.size());
  }
  return cases;
}

void require_known(const std::vector<std::string>& variants, const Settings& settings, const Expansion& seen,
                   const std::string& scope) {
  seen.values.require_all_taken();
  for (const auto& variant : variants) {
    if (std::ranges::count(seen.variants, variant) > 0) continue;
    throw InputError(fmt::format("{} has no variant '{}'. {}", scope, printable(variant),
                                 suggest(variant, seen.variants)));
  }
  for (const auto& [name, values] : settings) {
    if (std::ranges::count(seen.axes, name) > 0) continue;
    throw InputError(fmt::format("{} has no axis or kernel parameter '{}'. {}", scope, printable(name),
                                 suggest(name, seen.axes)));
  }
}

void validate(const Catalogue& catalogue, const Suite& suite) {
  as_input_error<InputError>(suite.name + ": ", [&] {
    for (const Suite::Entry& entry : suite.entries) {
      Expansion seen;
      for (const Benchmark* benchmark : match_benchmarks(catalogue, entry.patterns)) {
        seen.cases_of(*benchmark, preset_for(*benchmark, entry), entry.settings,
                      [&](const std::string& name) { return is_wanted(entry.variants, name); });
      }
      require_known(entry.variants, entry.settings, seen, "'" + printable(join(entry.patterns, " ")) + "'");
    }
  });
}

}  // namespace

bool Choice::admits(const Case& bench_case) const {
  return matches_any(patterns, bench_case.benchmark) && is_wanted(variants, bench_case.variant);
}

void add_setting(Settings& settings, const std::string& assignment) {
  const size_t equals = assignment.find('=');
  if (equals == std::string::npos || equals == 0)
    throw InputError("--set takes AXIS=V1,V2, such as bytes=64MiB; not '" + printable(assignment) + "'");
  settings[assignment.substr(0, equals)].push_back(assignment.substr(equals + 1));
}

Settings parse_settings(const std::vector<std::string>& assignments) {
  Settings settings;
  for (const auto& assignment : assignments) add_setting(settings, assignment);
  return settings;
}

std::vector<std::string> doubts_about(const Settings& settings) {
  std::vector<std::string> warnings;
  for (const auto& [name, lists] : settings) {
    for (const auto& list : lists) {
      const auto groups = split(list, ',');
      const auto has_three = [](const std::string& group) { return group.size() == 3; };
      const Value joined = parse_number(join(groups, "")).value_or("");
      const auto* number = std::get_if<int64_t>(&joined);
      if (groups.size() > 1 && std::all_of(groups.begin() + 1, groups.end(), has_three) &&
          number != nullptr && std::has_single_bit(static_cast<uint64_t>(*number))) {
        warnings.push_back(fmt::format("{}={} is a sweep over {} values. For one value, write {}={}", name,
                                       list, groups.size(), name, *number));
      }
    }
  }
  return warnings;
}

std::vector<Value> values_of(const Axis& axis, const std::vector<std::string>& lists) {
  std::vector<Value> values;
  for (const auto& list : lists) std::ranges::move(axis.parse(list), std::back_inserter(values));
  return values;
}

std::vector<const Benchmark*> match_benchmarks(const Catalogue& catalogue,
                                               const std::vector<std::string>& patterns) {
  std::vector<const Benchmark*> matched;
  std::vector<std::string> names;
  for (const Benchmark* benchmark : catalogue.listed()) {
    if (matches_any(patterns, benchmark->id)) matched.push_back(benchmark);
    names.push_back(benchmark->id);
  }
  for (const auto& pattern : patterns) {
    if (std::ranges::any_of(names, [&](const auto& id) { return names_benchmark(pattern, id); })) continue;
    throw InputError(
        fmt::format("no benchmark matches '{}'. {}", printable(pattern), suggest(pattern, names)));
  }
  return matched;
}

std::vector<std::string> left_out_by_settings(const Catalogue& catalogue, const Suite& suite,
                                              const Choice& choice) {
  Expansion seen;
  for (const Benchmark* benchmark : match_benchmarks(catalogue, choice.patterns))
    cases_in(suite, *benchmark, choice, seen);
  return seen.values.notes();
}

std::vector<Case> plan_cases(const Catalogue& catalogue, const Suite& suite, const Choice& choice) {
  validate(catalogue, suite);
  std::vector<Case> cases;
  Expansion seen;
  for (const Benchmark* benchmark : match_benchmarks(catalogue, choice.patterns)) {
    std::ranges::move(cases_in(suite, *benchmark, choice, seen), std::back_inserter(cases));
    require_few(cases.size());
  }
  if (!seen.variants.empty()) require_known(choice.variants, choice.settings, seen, "the selection");
  if (cases.empty()) {
    throw InputError("the suite " + suite.name + " has no case with those benchmarks, variants and settings");
  }
  return cases;
}

BenchmarkInfo benchmark_info(const Catalogue& catalogue, const Benchmark& benchmark) {
  static const std::array suites{load_suite("quick"), load_suite("standard")};
  BenchmarkInfo info = catalogue.info().by_id().at(benchmark.id);
  if (!benchmark.body) return info;
  for (const Suite& suite : suites) {
    std::set<Case> problems;
    Expansion expansion;
    for (const Case& bench_case : cases_in(suite, benchmark, {}, expansion))
      problems.insert(catalogue.info().problem_of(bench_case));
    for (const Case& problem : problems) info.suite_problems[suite.name].push_back(problem.params);
  }
  return info;
}

}  // namespace clgauge
