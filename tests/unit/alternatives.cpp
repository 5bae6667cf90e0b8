// The choice among a benchmark's alternatives, and what comparisons make of it.

#include "runner/tuning/alternatives.hpp"

#include <set>

#include "analysis/compare.hpp"
#include "analysis/history.hpp"
#include "base/text.hpp"
#include "support/devices.hpp"
#include "support/sandbox.hpp"

namespace clgauge::test {
namespace {

/// `values` are those of TILE=1, the default, TILE=2 and so on; 0 is unsupported, and less is wrong.
Outcome choice_among(const std::vector<double>& values, Job& job) {
  std::vector<KernelParameters> alternatives;
  for (int64_t tile = 2; tile <= std::ssize(values); ++tile) alternatives.push_back({{"TILE", tile}});
  const auto run = [&](const Job& trial) {
    const int64_t tile = trial.kernel_parameters.empty() ? 1 : trial.kernel_parameters.at("TILE");
    const double value = values.at(tile - 1);
    return Outcome{.status = value > 0    ? Status::ok
                             : value == 0 ? Status::unsupported
                                          : Status::wrong,
                   .rounds = {{.value = value, .limit = 1000}},
                   .kernel_parameters = {{"TILE", tile}}};
  };
  return run_best_alternative(job, alternatives, true, run).value_or(Outcome{});
}

/// Five rounds of whichever of these tilings is kept.
Results run_with(const std::vector<double>& values, int day = 1) {
  Job job;
  Result result{choice_among(values, job), "opencl:0", {"math.gemm", "portable", {}}};
  for (const double noise : {0.998, 1.001, 0.999, 1.002})
    result.rounds.push_back({result.rounds[0].value * noise});
  return {.complete = true,
          .run = {.started = "2026-01-" + std::to_string(10 + day)},
          .devices = {{.id = "opencl:0", .backend = "opencl", .type = "gpu", .name = "card"}},
          .results = {result}};
}

std::vector<double> steps_in(const std::vector<std::vector<double>>& nights) {
  History history;
  for (int day = 0; const auto& values : nights) history.add("", run_with(values, ++day));
  const HistoryFindings found = std::move(history).judge(2);
  return mapped(found.events, [](const auto& event) { return std::round(event.change_percent.value_or(0)); });
}

}  // namespace

TEST_CASE("an alternative is kept only if it is clearly faster and one that is wrong is a failure") {
  const auto kept = [](const std::vector<double>& values) {
    Job job;
    return choice_among(values, job).kernel_parameters.at("TILE");
  };
  CHECK(kept({100, 104, 0, 50}) == 1);
  CHECK(kept({100, 120, 0, 130, 110}) == 4);
  CHECK(kept({990, -1}) == 1);  // Nothing can be clearly faster than this.
  Job job;
  const Outcome failure = choice_among({100, 200, -1}, job);
  CHECK(failure.status == Status::wrong);
  CHECK_CONTAINS(failure.message, "the alternative TILE=3");
  CHECK(job.kernel_parameters == KernelParameters{{"TILE", 3}});
}

TEST_CASE("defaults that lose in one unlucky trial are kept") {
  Job job;
  std::vector<double> of_defaults{99, 100, 94};
  const auto run = [&](const Job& trial) {
    const bool is_default = trial.kernel_parameters.empty();
    const double value = is_default ? of_defaults.back() : 101;
    if (is_default) of_defaults.pop_back();
    return Outcome{.status = Status::ok, .rounds = {{.value = value}}};
  };
  const Outcome outcome = run_best_alternative(job, {{{"TILE", 2}}}, true, run).value_or(Outcome{});
  CHECK(job.kernel_parameters.empty());
  CHECK(outcome.rounds.at(0).value == 99);
  CHECK(outcome.alternatives.at(0).value == 100);
}

TEST_CASE("a comparison neither takes another choice for a change nor lets it hide one") {
  const auto verdict = [](const std::vector<double>& before, const std::vector<double>& after) {
    return compare_runs(run_with(before), run_with(after), 3).cases.at(0).verdict;
  };
  CHECK(verdict({100, 105.1}, {100, 104.9}) == Verdict::same);
  CHECK(verdict({100, 104.9}, {100, 105.1}) == Verdict::same);
  CHECK(verdict({100, 99}, {90, 99}) == Verdict::regressed);
  CHECK(verdict({100, 120}, {100, 90}) == Verdict::regressed);
  CHECK(verdict({100, 102}, {96.5, 102}) == Verdict::inconclusive);  // One trial may be so far off.
}

TEST_CASE("a history neither takes another choice for a step nor lets it hide one") {
  const auto nights = [](const std::vector<double>& before, const std::vector<double>& after) {
    std::vector all(8, before);
    all.insert(all.end(), 8, after);
    return all;
  };
  CHECK(steps_in(nights({100, 105.1}, {100, 104.9})).empty());
  CHECK(steps_in(nights({100, 99}, {90, 99})) == std::vector{-10.0});
  CHECK(steps_in(nights({100, 120}, {100, 90})) == std::vector{-25.0});
}

TEST_CASE("alternatives are not tried where the user or a baseline has chosen") {
  const Job job{.bench_case = cases_of("ai.gemv", {}).at(0), .sample_seconds = 1, .chooses = true};
  const auto count = [](const Job& some) { return alternatives_of(built_in(), some, pocl().info()).size(); };
  CHECK(count(job) > 0);
  Job pinned = job;
  pinned.kernel_parameters = {{"ROWS", 4}};
  Job swept = job;
  swept.bench_case.params["GROUP"] = 8;
  CHECK(count(pinned) + count(swept) == 0);
}

TEST_CASE("every alternative of a CPU and of a large and a small GPU is right" *
          doctest::test_suite("slow")) {
  const auto with_pocls_fp16 = [](DeviceInfo info) {
    info.fp16 = pocl().info().fp16;
    return info;
  };
  PoclAs large(with_pocls_fp16(gpu("opencl", 32, 1024, 48, true)));
  PoclAs small(with_pocls_fp16(gpu("opencl", 16, 256, 32, true)));
  size_t tried = 0;
  for (Device* device : std::array<Device*, 3>{&pocl(), &large, &small}) {
    Workbench workbench(*device, {});
    std::set<std::pair<std::string, KernelParameters>> seen;
    for (const Case& bench_case : own_cases("smoke")) {
      for (const KernelParameters& changes :
           alternatives_of(built_in(), {.bench_case = bench_case, .sample_seconds = 1, .chooses = true},
                           device->info())) {
        if (!seen.emplace(bench_case.benchmark, changes).second) continue;
        const Outcome outcome =
            execute(built_in(), {.bench_case = bench_case, .kernel_parameters = changes}, workbench);
        CHECK_MESSAGE(!is_failure(outcome.status), label(bench_case)
                                                       << " " << parameters_text(changes) << outcome.message);
        tried += outcome.status == Status::ok ? 1 : 0;
      }
    }
  }
  CHECK(tried > 80);
}

}  // namespace clgauge::test
