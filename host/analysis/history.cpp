#include "analysis/history.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <ranges>
#include <set>
#include <utility>

#include "analysis/compare.hpp"
#include "analysis/trend.hpp"
#include "analysis/verdict.hpp"
#include "base/containers.hpp"
#include "base/statistics.hpp"
#include "base/text.hpp"
#include "results/device_match.hpp"

namespace clgauge {
namespace {

using Kind = HistoryFindings::Kind;
using Point = HistoryFindings::Point;
using Run = HistoryFindings::Run;

uint32_t hash_of_kernels(const Result& result) {
  std::string text;
  for (const KernelRecord& kernel : result.kernels) text += kernel.source_hash;
  for (const auto& [name, value] : result.kernel_parameters) text += name + std::to_string(value);
  return static_cast<uint32_t>(stable_hash(text));
}

uint32_t hash_of(const KernelParameters& parameters) {
  return static_cast<uint32_t>(stable_hash(parameters_text(parameters)));
}

/// Without the highest and the lowest quarter. Where rounds fall on two levels, their median jumps from one
/// to the other, and two such runs in a row would look like a step.
double interquartile_mean(std::vector<double> values) {
  std::ranges::sort(values);
  const auto dropped = (std::ssize(values) + 1) / 4;
  return mean({values.begin() + dropped, values.end() - dropped});
}

Point point_of(const Result& result, const std::vector<DeviceInfo>& devices) {
  const auto device = std::ranges::find(devices, result.device, &DeviceInfo::id);
  Point point{.device = static_cast<uint32_t>(device - devices.begin()),
              .status = result.status,
              .revision = result.revision,
              .variance = -1,
              .kernels = hash_of_kernels(result),
              .has_speed = result.speed() > 0 && !result.is_empty(),
              .disturbed = result.disturbed,
              .choice = hash_of(result.kernel_parameters)};
  if (!point.has_speed) return point;
  for (const auto& [parameters, value] : result.alternatives) {
    if (parameters != result.kernel_parameters)
      point.trials[hash_of(parameters)] = static_cast<float>(log_speeds({value}, result.higher_is_better)[0]);
  }
  point.log_speed = static_cast<float>(std::log(result.speed()));
  point.host_bound = is_host_bound(result, *device);
  std::vector<double> logs = log_speeds(result.round_values(), result.higher_is_better);
  point.level = static_cast<float>(interquartile_mean(logs));
  if (logs.size() == 1) return point;
  const double average = mean(logs);
  for (double& value : logs) value = std::pow(value - average, 2);
  // Trimming raises the variance of a mean by at most π/2 times, which is that of a median.
  point.variance =
      static_cast<float>(std::numbers::pi / 2 * mean(logs) / static_cast<double>(logs.size() - 1));
  return point;
}

/// Follows devices from run to run. A device that is never seen again may have a successor: on its host under
/// any name, as with a new driver, or on another host under the same.
class Roster {
 public:
  /// Every run is expected before the first is enrolled.
  void expect(const Run& run) {
    for (const DeviceInfo& device : run.devices) ++visits_left_[identity_of(run.info.host, device)];
  }

  /// The number of each of the run's devices.
  std::vector<size_t> enrol(const Run& run) {
    std::vector<size_t> numbers(run.devices.size(), SIZE_MAX);
    match(run, numbers, true);
    match(run, numbers, false);
    for (size_t i = 0; i < numbers.size(); ++i) {
      --visits_left_[identity_of(run.info.host, run.devices[i])];
      if (numbers[i] == SIZE_MAX) numbers[i] = members_.size();
      members_.resize(std::max(members_.size(), numbers[i] + 1));
      members_[numbers[i]] = {run.info.host, run.devices[i], run.info.environment, run.devices};
    }
    return numbers;
  }

  /// The numbers and facts of the devices that a run asks for and lacks, with nothing in their place.
  /// `numbers` are its own.
  std::map<size_t, DeviceInfo> vanished_in(const Run& run, const std::vector<size_t>& numbers) const {
    std::map<size_t, DeviceInfo> vanished;
    for (size_t number = 0; number < members_.size(); ++number) {
      const Member& member = members_[number];
      const DeviceInfo& device = member.device;
      if (member.host != run.info.host || member.environment != run.info.environment ||
          std::ranges::count(numbers, number) > 0)
        continue;
      const auto replaces_it = [&](const DeviceInfo& other) {
        // By default a CPU runtime runs only where there is no GPU.
        if (device.is_cpu() && !other.is_cpu() && run.info.device_selectors.empty()) return true;
        const auto is_other = [&](const DeviceInfo& known) {
          return identity_of("", known) == identity_of("", other);
        };
        return other.backend == device.backend && other.is_cpu() == device.is_cpu() &&
               std::ranges::none_of(member.beside, is_other);
      };
      if (!device.is_host() && !was_left_out(device, run.info, run.devices) &&
          std::ranges::none_of(run.devices, replaces_it))
        vanished[number] = device;
    }
    return vanished;
  }

 private:
  struct Member {
    std::string host;
    DeviceInfo device;
    // In its latest run.
    std::map<std::string, std::string> environment;
    std::vector<DeviceInfo> beside;
  };

  using Identity = std::array<std::string, 6>;

  static Identity identity_of(const std::string& host, const DeviceInfo& device) {
    return {host,        device.backend,           device.platform,
            device.name, device.uuid.value_or(""), device.pci.value_or("")};
  }

  /// Whether this run lacks the member, and a later one has it.
  bool is_away(const Member& member, const Run& run) const {
    const Identity identity = identity_of(member.host, member.device);
    const auto is_it = [&](const DeviceInfo& device) {
      return identity_of(run.info.host, device) == identity;
    };
    return visits_left_.at(identity) > 0 && std::ranges::none_of(run.devices, is_it);
  }

  void match(const Run& run, std::vector<size_t>& numbers, bool on_same_host) const {
    std::vector<size_t> candidates;
    std::vector<DeviceInfo> known;
    for (size_t i = 0; i < members_.size(); ++i) {
      const Member& member = members_[i];
      const bool fits = on_same_host
                            ? member.host == run.info.host
                            : std::ranges::count(run.devices, member.device.name, &DeviceInfo::name) > 0;
      if (!fits || std::ranges::count(numbers, i) > 0 || is_away(member, run)) continue;
      candidates.push_back(i);
      known.push_back(member.device);
    }
    const auto matches = match_devices(known, run.devices);
    for (size_t i = 0; i < matches.size(); ++i) {
      const auto& found = matches[i];
      if (!found || numbers[found->index] != SIZE_MAX) continue;
      // A CPU runtime that is left over is not the GPU that has gone.
      if (known[i].is_cpu() != run.devices[found->index].is_cpu()) continue;
      if (on_same_host || known[i].name == run.devices[found->index].name)
        numbers[found->index] = candidates[i];
    }
  }

  std::vector<Member> members_;
  std::map<Identity, size_t> visits_left_;
};

void add_event(HistoryFindings& found, size_t series, Kind kind, const Point& before, const Point& after,
               std::optional<double> change_percent = std::nullopt) {
  std::vector<Change> differences;
  add_differences(differences, found.device_of(before), found.device_of(after));
  add_differences(differences, found.runs[before.run].info, found.runs[after.run].info);
  if (change_percent && before.kernels != after.kernels && !after.trials.contains(before.choice)) {
    differences.push_back({"kernels", "one source or tuning", "another"});
  }
  found.events.push_back({kind, series, after, change_percent, std::move(differences)});
}

bool fails(const Point& point) { return point.status != Status::ok && point.status != Status::unsupported; }

void find_failures(HistoryFindings& found, size_t series) {
  const std::vector<Point>& points = found.series[series].points;
  for (size_t i = 1; i < points.size(); ++i) {
    const Point& before = points[i - 1];
    const Point& after = points[i];
    if (before.status != Status::ok && after.status == Status::ok) {
      add_event(found, series, Kind::fixed, before, after);
    } else if (before.status == Status::ok ? after.status != Status::ok
                                           : !fails(before) && is_failure(after.status)) {
      add_event(found, series, Kind::broken, before, after);
    }
  }
  const auto first = std::ranges::find_if_not(points | std::views::reverse, fails).base();
  if (first != points.end())
    found.failures.push_back({series, *first, static_cast<size_t>(points.end() - first)});
}

/// Gives the latest run a point that was not run, in those series of a vanished device that it asks for.
void add_absences(HistoryFindings& found, const DeviceInfo& device, const std::vector<size_t>& its_series) {
  Run& run = found.runs.back();
  const BenchmarkTable none;
  const CaseFilter filter(run.info.selection, none);
  run.devices.push_back(device);
  for (const size_t index : its_series) {
    HistoryFindings::Series& series = found.series[index];
    Point point = series.points.back();
    const RunInfo& earlier = found.runs[point.run].info;
    if (point.status == Status::unsupported || earlier.suite != run.info.suite ||
        earlier.selection.shard != run.info.selection.shard || !filter.asks_for(series.bench_case) ||
        filter.excludes(series.bench_case)) {
      continue;
    }
    point.run = static_cast<uint32_t>(found.runs.size() - 1);
    point.device = static_cast<uint32_t>(run.devices.size() - 1);
    point.status = Status::not_run;
    point.has_speed = false;
    series.points.push_back(point);
  }
}

/// Where runs chose among alternatives, each choice has a series of its own, from their rounds or their
/// trials. A shift in it counts if that choice was in use just before.
std::vector<Shift> shifts_of_choices(const std::vector<Point>& points, const TrendRule& rule) {
  std::set<uint32_t> choices{points.front().choice};
  for (size_t i = 1; i < points.size(); ++i) {
    if (points[i].trials.contains(points[i - 1].choice) || !points[i - 1].trials.empty())
      choices.insert({points[i - 1].choice, points[i].choice});
  }
  std::vector<Shift> shifts;
  for (const uint32_t choice : choices) {
    const auto observations = mapped(points, [&](const Point& point) {
      const float* trial = find_in(point.trials, choice);
      return trial != nullptr ? Observation{*trial, -1} : Observation{point.level, point.variance};
    });
    for (const Shift& shift : find_shifts(observations, rule)) {
      const uint32_t in_use = points[shift.first - 1].choice;
      if (choice == (choices.contains(in_use) ? in_use : points.front().choice)) shifts.push_back(shift);
    }
  }
  return shifts;
}

void find_changes_of_speed(HistoryFindings& found, size_t series, size_t total_observations) {
  // One step of a GPU's clock is three times this, and may last for many observations.
  constexpr double least_deviation = 0.0025;
  constexpr double least_deviation_on_host = host_drift_percent / 100 / 4;
  std::map<int, std::vector<Point>> by_revision;
  for (const Point& point : found.series[series].points) {
    if (point.has_speed) by_revision[point.revision].push_back(point);
  }
  for (auto& [revision, points] : by_revision) {
    // On a machine that is never quiet, disturbed observations are all there is.
    if (2 * std::ranges::count(points, true, &Point::disturbed) < std::ssize(points)) {
      std::erase_if(points, [](const Point& point) { return point.disturbed; });
    }
    const TrendRule rule{found.threshold_percent,
                         points.front().host_bound ? least_deviation_on_host : least_deviation,
                         total_observations};
    for (const Shift& shift : shifts_of_choices(points, rule)) {
      add_event(found, series, shift.is_step ? Kind::step : Kind::drift, points[shift.first - 1],
                points[shift.first], shift.change_percent);
    }
  }
}

}  // namespace

std::string_view to_string(Kind kind) {
  return std::array{"broken", "step", "drift", "fixed"}.at(static_cast<size_t>(kind));
}

void History::add(const std::string& file, const Results& results) {
  Entry& entry = entries_.emplace_back(Entry{{file, results.run, results.devices, results.complete}});
  entry.run.info.warnings = {};
  for (const Result& result : results.results) {
    // Only a run that was stopped gives no reason.
    if (result.status == Status::not_run && result.message.empty()) continue;
    const auto [subject, is_new] =
        labels_.try_emplace(SeriesKey{result.bench_case, result.unit, result.higher_is_better});
    if (is_new) subject->second = results.benchmarks.label(result.bench_case);
    entry.points.emplace_back(&subject->first, point_of(result, results.devices));
  }
}

HistoryFindings History::judge(double threshold_percent) && {
  std::ranges::stable_sort(entries_, {}, [](const Entry& entry) { return std::tie(entry.run.info.started); });
  HistoryFindings found{threshold_percent};
  Roster roster;
  for (const Entry& entry : entries_) roster.expect(entry.run);
  std::map<std::pair<size_t, const SeriesKey*>, size_t> places;
  std::map<size_t, std::vector<size_t>> series_by_device;
  size_t points = 0;
  for (Entry& entry : entries_) {
    const std::vector<size_t> devices = roster.enrol(entry.run);
    for (auto [subject, point] : std::exchange(entry.points, {})) {
      const auto [place, is_new] = places.try_emplace({devices[point.device], subject}, found.series.size());
      const auto& [bench_case, unit, higher_is_better] = *subject;
      if (is_new) {
        series_by_device[devices[point.device]].push_back(found.series.size());
        found.series.push_back({bench_case, labels_.at(*subject), unit, higher_is_better});
      }
      point.run = static_cast<uint32_t>(found.runs.size());
      found.series[place->second].points.push_back(point);
      ++points;
    }
    found.runs.push_back(std::move(entry.run));
    for (const auto& [number, device] : roster.vanished_in(found.runs.back(), devices))
      add_absences(found, device, series_by_device[number]);
  }
  for (size_t series = 0; series < found.series.size(); ++series) {
    find_failures(found, series);
    find_changes_of_speed(found, series, points);
  }
  std::ranges::stable_sort(found.events, {},
                           [](const auto& event) { return std::pair{event.point.run, event.kind}; });
  return found;
}

}  // namespace clgauge
