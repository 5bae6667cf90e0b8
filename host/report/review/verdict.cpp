// The section that opens a report.

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "report/review/cells.hpp"
#include "report/review/sections.hpp"

namespace clgauge {
namespace {

constexpr size_t most_runs_of_a_device = 3;
constexpr size_t most_overviews = 12;

/// Adds what tells a device from its namesakes: its host, or else the time of its run.
void tell_apart(Overview& overview, const PhysicalDevice& device, const std::vector<PhysicalDevice>& all) {
  const RunInfo& run = device.lead().run;
  const std::string date = run.started.substr(0, 10);
  bool shares_name = false;
  bool shares_day = false;
  for (const PhysicalDevice& other : all) {
    if (other.name() != device.name()) continue;
    const RunInfo& theirs = other.lead().run;
    shares_name |= theirs.host != run.host;
    shares_day |=
        theirs.host == run.host && theirs.started != run.started && theirs.started.starts_with(date);
  }
  if (shares_day) std::ranges::replace(overview.facts, date, run.started);
  if (shares_name) overview.facts.insert(overview.facts.begin(), run.host.empty() ? "shared" : run.host);
}

/// GPUs come first. A CPU that only served as their baseline appears once, in `baselines`.
void add_overviews(Section& section, Section& baselines, const RunSet& run_set) {
  std::vector<PhysicalDevice> devices;
  size_t most_runs = 0;
  for (const auto& runs : runs_by_device(run_set)) {
    const bool is_baseline = std::ranges::all_of(runs, &PhysicalDevice::is_host_only);
    const size_t shown = std::min(runs.size(), is_baseline ? 1 : most_runs_of_a_device);
    devices.insert(devices.end(), runs.end() - static_cast<ptrdiff_t>(shown), runs.end());
    most_runs = std::max(most_runs, runs.size());
  }
  if (devices.empty()) devices = physical_devices(run_set);
  std::ranges::stable_sort(devices, {}, [](const PhysicalDevice& device) {
    return std::pair{device.lead().device.is_cpu(), device.is_host_only()};
  });
  const std::vector<Scores> scores = scores_of(run_set);
  for (size_t i = 0; i < std::min(devices.size(), most_overviews); ++i) {
    Overview overview = overview_of(devices[i], scores);
    tell_apart(overview, devices[i], devices);
    const bool is_baseline = devices[i].is_host_only() && !devices.front().is_host_only();
    (is_baseline ? baselines : section).blocks.emplace_back(std::move(overview));
  }
  if (most_runs > most_runs_of_a_device) {
    section.say(
        fmt::format("These files hold {} runs of one device, and only the latest are summarised here. To see "
                    "when its speed changed, give the same files to `clgauge history`.",
                    most_runs),
        Tint::caution);
  }
  if (devices.size() > most_overviews) {
    section.say(
        fmt::format("These are the first {} of {} summaries. Choose devices with -d, or find the slow ones "
                    "among many of a model with `clgauge fleet`.",
                    most_overviews, devices.size()),
        Tint::caution);
  }
}

void add_failures(Section& section, const RunSet& run_set) {
  Table failures{.heading = {{"device"}, {"case"}, {"status"}, {"why"}}, .text_columns = 4};
  size_t right = 0;
  size_t failed = 0;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    for (const auto& [bench_case, result] : device_run.results) {
      right += result.status == Status::ok ? result.cases : 0;
      if (!is_failure(result.status)) continue;
      failed += result.cases;
      failures.rows.push_back(
          {name_of(device_run),
           {device_run.benchmarks.label(bench_case)},
           status_cell(result.status),
           {result.finding ? "reduced to " + result.finding->construct : result.message}});
    }
  }
  section.say(fmt::format("{} passed the check, and {} failed.", counted(right, "result"),
                          failures.rows.empty() ? "none" : std::to_string(failed)),
              failures.rows.empty() ? Tint::good : Tint::bad);
  section.add(failures);
}

void say_why_incomparable(Section& section, const RunSet& run_set) {
  std::map<std::string, std::set<int>> revisions;
  std::set<std::string> suites;
  std::set<std::string> inputs;
  std::set<std::pair<bool, std::string>> kernels;
  for (const DeviceRun& device_run : run_set.device_runs()) {
    if (!device_run.only_studied()) suites.insert(device_run.run.suite);
    inputs.insert(device_run.run.input);
    kernels.emplace(device_run.tuned, device_run.run.kernel_dir);
    for (const auto& [row, result] : device_run.rows)
      revisions[row.bench_case.benchmark].insert(row.revision);
    if (!device_run.complete) {
      section.say("The run of " + device_run.label + " is incomplete.", Tint::caution, device_run.number);
    }
  }
  std::vector<std::string> reasons;
  if (suites.size() > 1) {
    reasons.push_back("they ran different suites (" + join({suites.begin(), suites.end()}, ", ") + ")");
  }
  if (inputs.size() > 1) reasons.emplace_back("they had different input files");
  if (kernels.size() > 1) reasons.emplace_back("some have tuned parameters or other kernels");
  for (const auto& [benchmark, seen] : revisions) {
    if (seen.size() > 1) reasons.push_back(benchmark + " has changed between them");
  }
  if (reasons.empty()) return;
  section.say("These runs are not fully comparable: " + join(reasons, "; ") +
                  ". Only equal cases are set side by side.",
              Tint::caution);
}

}  // namespace

Section verdict_section(const RunSet& run_set) {
  Section section{"At a glance"};
  Table contests = contests_table(run_set);
  contests.caption = "The fastest device in each category";
  // Who wins matters more than the hosts' CPUs.
  Section baselines;
  add_overviews(section, contests.rows.empty() ? section : baselines, run_set);
  add_failures(section, run_set);
  say_why_incomparable(section, run_set);
  section.add(contests);
  if (!contests.rows.empty()) {
    section.say(
        "A lead is the geometric mean over the portable cases that the two devices share, sweeps aside, in "
        "each one's latest run.",
        Tint::dim);
  }
  section.blocks.insert(section.blocks.end(), baselines.blocks.begin(), baselines.blocks.end());
  return section;
}

}  // namespace clgauge
