#include "analysis/run_set.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "base/text.hpp"
#include "results/backends.hpp"
#include "results/generated_cases.hpp"

namespace clgauge {
namespace {

void make_rows(DeviceRun& device_run) {
  const BenchmarkTable& benchmarks = device_run.benchmarks;
  std::map<Case, Params> most;
  for (const auto& [bench_case, result] : device_run.results) {
    Params& known = most[benchmarks.without_settings(bench_case)];
    for (const auto& [axis, value] : bench_case.params) known[axis] = std::max(known[axis], value);
  }
  for (const auto& [bench_case, result] : device_run.results) {
    Case row = bench_case;
    const Params& largest = most.at(benchmarks.without_settings(bench_case));
    std::erase_if(row.params, [&](const auto& param) {
      return benchmarks.role_of(row.benchmark, param.first) == AxisRole::threads &&
             param.second == largest.at(param.first);
    });
    if (const VariantInfo* variant = benchmarks.variant_of(bench_case)) {
      for (const AxisInfo& axis : variant->axes) {
        if (axis.role == AxisRole::setting && axis.default_value && row.has(axis.name, *axis.default_value)) {
          row.params.erase(axis.name);
        }
      }
    }
    if (row.variant == "reference") row.variant = "portable";
    const Row& its = device_run.rows_by_result[&result] = {row, result.revision};
    device_run.rows.emplace(its, &result);
    const bool is_scored = row.variant == "portable" ||
                           (row.variant == "intrinsic" && its.field() == "matrix" && !result.unproven);
    if (is_scored && is_failure(result.status)) device_run.failures.emplace(its.field(), result.status);
  }
}

void find_fastest(DeviceRun& device_run) {
  for (const auto& [bench_case, result] : device_run.results) {
    if (result.speed() == 0) continue;
    const Result*& best =
        device_run.fastest_by_problem[{device_run.benchmarks.problem_of(bench_case), result.revision}];
    if (best == nullptr || result.speed() > best->speed()) best = &result;
  }
}

/// Each fact is added only to the labels that it helps to tell apart.
void make_labels(std::deque<DeviceRun>& device_runs) {
  for (DeviceRun& device_run : device_runs) {
    std::vector<std::string> remarks{device_run.interface()};
    if (device_run.tuned) remarks.emplace_back("tuned");
    if (device_run.only_studied()) remarks.push_back(device_run.run.suite);
    if (!device_run.run.label.empty()) remarks.push_back(device_run.run.label);
    device_run.label = fmt::format("{} ({})", device_run.device.name, join(remarks, ", "));
  }
  std::map<std::string, std::map<std::optional<std::string>, size_t>> cards;
  const auto card = [&](const DeviceRun& s) {
    auto& alike = cards[s.device.name];
    return fmt::format("card {}", alike.try_emplace(s.device.uuid, alike.size() + 1).first->second);
  };
  using Fact = std::function<std::string(const DeviceRun&)>;
  const std::vector<Fact> in_order{
      [](const DeviceRun& s) { return s.device.driver; },
      [](const DeviceRun& s) { return s.run.host.empty() ? "shared" : s.run.host; },
      [](const DeviceRun& s) { return s.device.id; },
      card,
      [](const DeviceRun& s) { return s.run.suite; },
      [](const DeviceRun& s) { return s.run.started; },
      [](const DeviceRun& s) { return s.key; }};
  for (const Fact& fact : in_order) {
    std::map<std::string, std::set<std::string>> facts;
    for (const DeviceRun& device_run : device_runs) facts[device_run.label].insert(fact(device_run));
    for (DeviceRun& device_run : device_runs) {
      if (facts.at(device_run.label).size() > 1) device_run.label += " " + fact(device_run);
    }
  }
}

void choose_main_rows(DeviceRun& device_run) {
  // A failure does not turn a sweep into a few cases.
  std::map<std::string, std::vector<Row>> by_benchmark;
  for (const auto& [row, result] : device_run.rows) {
    if (device_run.has_default_settings(row) && (result->speed() > 0 || is_failure(result->status))) {
      by_benchmark[row.bench_case.benchmark].push_back(row);
    }
  }
  for (const auto& [benchmark, some] : by_benchmark) {
    for (const Row& row : some) {
      const bool counts =
          some.size() <= 3 || device_run.benchmarks.is_in_suite(row.bench_case, device_run.main_suite());
      if (counts && device_run.measured(row) != nullptr) device_run.main_rows.insert(row);
    }
  }
}

Result without_samples(Result result) {
  result.kernels = std::vector<KernelRecord>{};
  result.code = std::vector<KernelCode>{};
  for (Round& round : result.rounds) {
    round.seconds = std::vector<double>{};
    std::erase_if(round.cold_start, [](const auto& time) { return time.first != "plan"; });
  }
  return result;
}

std::string key_of(size_t number) {
  return (number >= 26 ? key_of(number / 26 - 1) : "") + static_cast<char>('A' + number % 26);
}

}  // namespace

bool Row::operator<(const Row& other) const {
  const auto key = [](const Row& row) {
    const Case& its = row.bench_case;
    return std::tuple<const std::string&, const Params&, bool, const std::string&, int>{
        its.benchmark, its.params, its.variant != "portable", its.variant, row.revision};
  };
  return key(*this) < key(other);
}

std::string Row::field() const {
  if (bench_case.category() == "ai" && bench_case.params.contains("model")) return "model";
  return bench_case.has("type", "fp64") && bench_case.category() != "matrix" ? "fp64" : bench_case.category();
}

std::string Row::key() const {
  std::string text = fmt::format("{} {} {}", bench_case.benchmark, bench_case.variant, revision);
  for (const auto& [axis, value] : bench_case.params) text += " " + axis + "=" + to_string(value);
  return text;
}

bool DeviceRun::has_default_settings(const Row& row) const {
  const Case& bench_case = row.bench_case;
  return bench_case.variant == "portable" && bench_case.params == benchmarks.problem_of(bench_case).params;
}

const Result* DeviceRun::find(const Row& row) const {
  const auto found = rows.find(row);
  return found != rows.end() ? found->second : nullptr;
}

const Result* DeviceRun::measured(const Row& row) const {
  const Result* result = find(row);
  return result != nullptr && result->speed() > 0 ? result : nullptr;
}

const Result* DeviceRun::scored(const Row& row) const {
  const Result* portable = measured(row);
  if (row.field() != "matrix") return portable;
  const Result* intrinsic =
      measured({{row.bench_case.benchmark, "intrinsic", row.bench_case.params}, row.revision});
  return intrinsic != nullptr && (portable == nullptr || intrinsic->speed() > portable->speed()) ? intrinsic
                                                                                                 : portable;
}

const Result* DeviceRun::fastest(const Row& row) const {
  const auto found = fastest_by_problem.find({benchmarks.problem_of(row.bench_case), row.revision});
  return found != fastest_by_problem.end() ? found->second : nullptr;
}

std::optional<Status> DeviceRun::failure_in(const std::string& field) const {
  return failures.contains(field) ? std::optional{failures.at(field)} : std::nullopt;
}

std::string DeviceRun::interface() const {
  return device.platform == "Portable Computing Language" ? "PoCL" : backend_facts(device.backend).label;
}

bool DeviceRun::ran_before(const DeviceRun& other) const {
  const auto key = [](const DeviceRun& s) {
    return std::tie(s.run.started, s.run.host, s.device.name, s.device.driver, s.device.id, s.run.suite,
                    s.run.label, s.run.environment, s.run.duration_seconds);
  };
  return key(*this) < key(other);
}

void RunSet::add(const Results& saved, const std::function<bool(const DeviceInfo&)>& shows) {
  const Results results = condensed(saved);
  for (const auto& [id, benchmark] : results.benchmarks.by_id()) benchmarks_.add(benchmark);
  for (const DeviceInfo& device : results.devices) {
    const bool is_shown = !shows || shows(device);
    if (!is_shown && !device.is_host()) continue;
    if (std::ranges::count(results.results, device.id, &Result::device) == 0) continue;
    DeviceRun& device_run = (is_shown ? device_runs_ : unlisted_cpus_).emplace_back();
    device_run.device = device;
    device_run.run = results.run;
    device_run.run_number = runs_;
    device_run.complete = results.complete;
    device_run.benchmarks = results.benchmarks;
    for (const Result& result : results.results) {
      if (result.device != device.id) continue;
      device_run.tuned |= result.tuned;
      device_run.results.emplace(result.bench_case, without_samples(result));
    }
  }
  ++runs_;
}

void RunSet::finish() {
  std::vector<const DeviceRun*> cpus(runs_);
  for (auto* some : {&device_runs_, &unlisted_cpus_}) {
    for (DeviceRun& device_run : *some) {
      make_rows(device_run);
      find_fastest(device_run);
      if (!device_run.only_studied()) choose_main_rows(device_run);
      if (device_run.device.is_host()) cpus[device_run.run_number] = &device_run;
    }
  }
  for (size_t number = 0; DeviceRun & device_run : device_runs_) {
    device_run.number = number++;
    device_run.key = key_of(device_run.number);
    device_run.cpu = cpus[device_run.run_number];
  }
  make_labels(device_runs_);
}

void BalancedMean::add(const std::string& benchmark, double ratio) {
  auto& [logs, count] = logs_and_counts_[benchmark];
  logs += std::log(ratio);
  ++count;
  ++cases_;
}

std::optional<double> BalancedMean::value() const {
  if (cases_ == 0) return std::nullopt;
  double sum = 0;
  for (const auto& [benchmark, own] : logs_and_counts_) sum += own.first / own.second;
  return std::exp(sum / static_cast<double>(logs_and_counts_.size()));
}

std::map<std::string, SpeedRatio> speed_ratios(const DeviceRun& device_run, const DeviceRun& other) {
  std::map<std::string, SpeedRatio> ratios;
  for (const Row& row : device_run.main_rows) {
    const Result* theirs = other.scored(row);
    if (theirs == nullptr || other.failure_in(row.field())) continue;
    ratios[row.field()].mean.add(row.bench_case.benchmark, device_run.scored(row)->speed() / theirs->speed());
  }
  for (const auto& [field, status] : device_run.failures) ratios[field].failure = status;
  return ratios;
}

std::optional<double> relative_speed(const RunSet& run_set, const DeviceRun& device_run,
                                     const Result& result) {
  if (run_set.baseline() == nullptr || result.speed() == 0) return std::nullopt;
  const Result* theirs = run_set.baseline()->measured(device_run.rows_by_result.at(&result));
  return theirs != nullptr ? std::optional{result.speed() / theirs->speed()} : std::nullopt;
}

std::optional<double> speed_up_over_cpu(const DeviceRun& device_run, const Result& result) {
  if (device_run.cpu == nullptr || device_run.device.is_host() || result.speed() == 0) return std::nullopt;
  const Result* theirs = device_run.cpu->fastest(device_run.rows_by_result.at(&result));
  return theirs != nullptr ? std::optional{result.speed() / theirs->speed()} : std::nullopt;
}

}  // namespace clgauge
